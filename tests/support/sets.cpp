#include "tests/support/sets.h"

#include <fmt/format.h>

#include "common/assets/assets.h"
#include "server/content/formats/import.h"
#include "tests/support/files.h"
#include "tests/support/require.h"
#include "tests/support/stage.h"

namespace posewire::test {

Result<anim::Bundle> import_set(const std::string& name, const anim::Bundle& source,
                                std::string_view sections) {
  const ScratchFolder folder;
  folder.write("source.pwb", text_of(wire::encode(source)));
  Result<formats::Imported> imported = formats::import_file(folder.write(
      name + ".json",
      fmt::format(R"({{"posewire": 1, "source": {{"path": "source.pwb"}}, {}}})", sections)));
  if (!imported) return imported.error();
  return std::move(imported->bundle);
}

anim::Bundle graph_bundle() {
  static const anim::Bundle bundle = require(import_set("g", test_bundle(), R"(
    "clips": {
      "Short": {"clip": "ramp", "markers": [{"name": "left", "time": 0.1}, {"name": "right", "time": 0.6}]},
      "Long": {"clip": "long", "markers": [{"name": "left", "time": 0.6}, {"name": "right", "time": 1}]}},
    "blends": {
      "Line": {"parameters": ["speed"],
               "samples": [{"clip": "ten", "at": 0}, {"clip": "twenty", "at": 1}, {"clip": "forty", "at": 3}]},
      "Plane": {"parameters": ["x", "y"],
                "samples": [{"clip": "ten", "at": [0, 0]}, {"clip": "twenty", "at": [1, 0]},
                            {"clip": "forty", "at": [0, 1]}]},
      "Gait": {"parameters": ["speed"], "samples": [{"clip": "Short", "at": 0}, {"clip": "Long", "at": 1}]},
      "Steps": {"parameters": ["speed"], "sync_markers": ["left", "right"],
                "samples": [{"clip": "Short", "at": 0}, {"clip": "Long", "at": 1}]}},
    "machines": {
      "Body": {"states": {"Ground": {"play": "Line"}, "Air": {"play": "ramp"}},
               "transitions": [
                 {"from": "*", "to": "Air", "on": "jump", "when": [{"parameter": "tired", "below": 1}],
                  "fade": 0.2},
                 {"from": "Air", "to": "Ground", "after": 1}]}})"));
  return bundle;
}

std::shared_ptr<const room::AssetPack> graph_pack() {
  static const auto pack = *room::prepare(graph_bundle());
  return pack;
}

}  // namespace posewire::test
