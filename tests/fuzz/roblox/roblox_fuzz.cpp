// Any input gives one printable line, or clips that play with finite poses.
#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "common/base/text.h"
#include "common/formats/import.h"

namespace posewire {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

void check_import(ByteView bytes) {
  const Result<formats::Imported> imported = formats::import_bytes(
      bytes, {.name = "fuzz", .bare_poses_are_placeholders = bytes.size() % 2 == 0});
  if (!imported) {
    require(printable(imported.error().message) == imported.error().message);
    return;
  }
  if (imported->bundle.rigs.empty()) return;
  for (const auto& [name, clip] : imported->bundle.clips) {
    for (const double phase : {0.0, 0.37, 1.0}) {
      const anim::Pose pose = sample(*clip, *imported->bundle.rigs[0].rig, phase * clip->duration);
      require(std::ranges::all_of(pose.values(), [](float value) { return std::isfinite(value); }));
    }
  }
}

}  // namespace
}  // namespace posewire

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  posewire::check_import({data, size});
  return 0;
}
