// One body for every importer's fuzzer, whose seeds steer it to its own parser.
#include <cstdlib>

#include "server/content/formats/import.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace posewire;
  const Result<formats::Imported> imported = formats::import_bytes({data, size}, {.name = "fuzz"});
  if (!imported) {
    if (imported.error().message.find('\n') != std::string::npos) std::abort();
    return 0;
  }
  const anim::Bundle& bundle = imported->bundle;
  for (const anim::Bundle::NamedRig& named : bundle.rigs) {
    for (const auto& [name, clip] : bundle.clips)
      anim::sample(*clip, *named.rig, clip->duration / 3);
  }
  return 0;
}
