#pragma once

#include <posewire/types.h>

#include <optional>

#include "server/room/tick_state.h"

namespace posewire::room {

struct PlacedPose {
  Placement root;
  anim::Pose pose;
};

// Works out characters as they were a moment ago. It holds only scratch memory.
class Rewinder {
 public:
  // The time is clamped to the character's history, and nothing is interpolated through a cut.
  //
  // Without `as_drawn_in`, the truth: the tracks at that very time, with the root and overrides
  // taken in straight lines between ticks. With it, what a viewer in that mode that is sent every
  // tick draws. The result lasts until the next call.
  const PlacedPose& rewind(const TickState& state, const CharacterState& character, RoomTime time,
                           std::optional<Mode> as_drawn_in = std::nullopt);

 private:
  state::PoseScratch scratch_;
  state::CurveBuilder curves_;
  PlacedPose result_;
};

}  // namespace posewire::room
