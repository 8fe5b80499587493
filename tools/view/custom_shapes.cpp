#include "tools/view/custom_shapes.h"

#include <utility>

#include "server/host/inspection.h"

namespace posewire::view {

const room::HitShapes* CustomShapes::find(RoomLink& link, const sdk::RemoteCharacter& character,
                                          const std::string& name, Instant now) {
  // A crowd is asked about a few at a time, and each seldom, since it costs the game's server.
  constexpr int kMostAwaited = 32;
  constexpr Duration kFreshFor = std::chrono::seconds(2);
  Known& known = known_[name];
  if (const auto rig = character.rig()->bind_target()->rig; known.rig != rig) known = {rig};
  if (now >= known.next_ask && awaited_ < kMostAwaited) {
    known.next_ask = now + kFreshFor;
    ++awaited_;
    link.ask(wire::Query::Kind::kSetup, name, [this, name](const Answer& answer, ByteView bytes) {
      --awaited_;
      const auto found = known_.find(name);
      if (answer.refusal || found == known_.end()) return;
      found->second.shapes.reset();
      const Result<host::CharacterSetup> setup = host::decode_setup(bytes);
      if (!setup || setup->shapes.empty()) return;
      if (auto shapes = room::HitShapes::create(*found->second.rig, setup->shapes))
        found->second.shapes = *std::move(shapes);
    });
  }
  return known.shapes ? &*known.shapes : nullptr;
}

}  // namespace posewire::view
