#pragma once

#include <array>
#include <optional>

#include "server/room/in_between_fitter.h"

namespace posewire::replication {

// A stream's poses at its last few ticks, to tell what its viewers will draw between them.
class MotionTrail {
 public:
  struct Mark {
    anim::Pose pose;
    std::uint64_t shifted = 0;  // As in a playout::Knot.
    std::uint8_t jumps = 0;
    bool still = false;  // Its frame was the same as the one before.
  };

  // For a tick in which the pose is as it was. False if it has been so for as long as the trail is,
  // which leaves nothing to do. Otherwise it fills in `mark`, for the two calls below.
  bool repeat(Tick tick, Mark& mark);

  // The stretch whose last knot is `newest`, if its ends are known. It lasts until push().
  std::optional<room::InBetweenFitter::Stretch> stretch_before(const Mark& newest, Tick tick,
                                                               const anim::Rig& rig,
                                                               TickRate rate) const;
  // It swaps `newest` for a spare.
  void push(Mark& newest, Tick tick);

  void prefetch() const;

 private:
  std::size_t known_before(Tick tick) const { return tick == tick_ + 1 ? count_ : 0; }

  std::array<Mark, 3> marks_;  // The newest first.
  std::size_t count_ = 0;
  Tick tick_ = 0;
};

}  // namespace posewire::replication
