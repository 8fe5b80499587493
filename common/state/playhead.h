// The two things about a track that change with time, each as a pure function of it.
#pragma once

#include <cstdint>

#include "common/base/time.h"

namespace posewire::state {

// A straight line from one value to another, level before and after.
struct Ramp {
  RoomTime start;
  Duration length{0};  // On the character's clock,
  float from = 0;
  float to = 0;
  float time_scale = 1;  // which runs this much faster than the room's.

  RoomTime end() const;                 // Never, if the clock stands still.
  float progress(RoomTime time) const;  // From 0 to 1.
  float at(RoomTime time) const;
  Duration left_at(RoomTime time) const;  // Of its length.

  // A ramp that leaves this one at `now` with no jump.
  Ramp toward(float target, RoomTime now, Duration fade) const {
    return {now, fade, at(now), target, time_scale};
  }
  // The rest of this one, on a clock that changes its pace at `now`.
  Ramp rescaled(RoomTime now, float scale) const;

  bool operator==(const Ramp&) const = default;
};

// A place in a clip that may have looped.
struct ClipPlace {
  std::int64_t lap = 0;  // Counts down in reverse.
  double time = 0;
};

// A clip time that was `time` at `anchor` and runs at `speed`.
struct Playhead {
  RoomTime anchor;
  double time = 0;
  double speed = 1;
  bool looped = false;

  // A loop shows its start, not its end, at the moment it wraps; in reverse, its end.
  ClipPlace place_at(RoomTime now, double duration) const;
  // When it reaches a place, which must lie ahead of it.
  RoomTime time_of(ClipPlace place, double duration) const;
  // When it reaches the end it is moving toward; never if it is looped or paused.
  RoomTime runs_out_at(double duration) const;
  // The same motion, anchored at `now`.
  Playhead anchored_at(RoomTime now, double duration) const {
    return {now, place_at(now, duration).time, speed, looped};
  }
  bool operator==(const Playhead&) const = default;
};

}  // namespace posewire::state
