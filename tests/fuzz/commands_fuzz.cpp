// A batch of commands in JSON, applied to a room one a tick. Whatever is accepted, poses stay
// finite, and viewers would accept every track.
#include <algorithm>
#include <cmath>

#include "common/protocol/track_codec.h"
#include "server/content/json/batch_json.h"
#include "server/content/packs.h"
#include "server/room/saved_state.h"
#include "tests/fuzz/script.h"
#include "tests/support/finished_tick.h"
#include "tests/support/sets.h"
#include "tests/support/stage.h"

namespace {

using namespace posewire;
using test::require;

void check(const room::Room& room, const room::CharacterState& character) {
  const anim::Pose pose = test::final_pose(room.state(), character);
  require(std::ranges::all_of(pose.values(), [](float value) { return std::isfinite(value); }));
  for (const state::PlayHistory& play : character.timeline->plays()) {
    require(static_cast<bool>(wire::decode_track(
        wire::encode(play.back()), [&](state::AssetId id, anim::InPlace in_place) {
          return *room::make_playable(room.catalog().find_clip(id), *character.info->rig_version,
                                      in_place);
        })));
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const Result<Batch> batch = json::parse_batch({data, size});
  if (!batch) return 0;
  room::Room room({.tick_rate = 10, .ground = 0});
  content::load_built_in_rigs(room);
  require(room.load(test::test_pack()) && room.load(test::graph_pack()) &&
          room.apply(Spawn{"c", "t"}));
  for (const Command& command : batch->commands) {
    const auto* load = std::get_if<Load>(&command);
    if (load != nullptr && !load->path.empty()) continue;
    const auto* solid = std::get_if<SetSolid>(&command);
    if (solid != nullptr && !solid->path.empty()) continue;
    const bool applied = static_cast<bool>(content::apply(room, command));
    room.finish_tick();
    if (const auto* ray = std::get_if<Raycast>(&command); ray != nullptr && applied) {
      require(room.raycast(*ray).value_or(Hit()).distance >= 0);
    }
    room.state().for_each_event([](const Event& event) { require(!event.track.empty()); });
    for (const auto& character : room.state().characters) check(room, character);
    room.open_next_tick();
  }
  const Result<std::string> saved = json::to_json({room::saved_state(room)});
  require(saved && json::parse_batch(bytes_of(*saved)));
  return 0;
}
