#pragma once

#include <array>

#include "common/playout/lag.h"
#include "server/room/rewind.h"

namespace posewire::replication {

// For a character that one viewer is not sent in every tick: how far behind it is shown, and when
// its frames went. Together they tell what the viewer drew.
class Pace {
 public:
  // Before `now` it was sent in every tick, unless it is entering.
  Pace(TickRate rate, Tick now, bool is_entering)
      : rate_(rate), began_(now), entered_(is_entering) {}

  playout::LagSchedule& lag() { return lag_; }
  const playout::LagSchedule& lag() const { return lag_; }

  // Frames thin out only as fast as the lag grows, or the viewer would run out of them. Returns
  // the most ticks that may pass before the next.
  Tick take_turn(Tick tick, Tick interval);
  room::Drawing drawing_at(RoomTime display, Mode mode) const;

 private:
  Tick turn(std::size_t age) const {
    const auto low_bits = turns_[(count_ - 1 - age) % turns_.size()];
    return last_turn_ -
           static_cast<std::uint16_t>(static_cast<std::uint16_t>(last_turn_) - low_bits);
  }

  TickRate rate_;
  Tick began_;
  bool entered_;
  playout::LagSchedule lag_;
  std::size_t count_ = 0;
  Tick last_turn_ = 0;
  // Only their low bits, since every far character has these.
  std::array<std::uint16_t, 32> turns_{};
};

}  // namespace posewire::replication
