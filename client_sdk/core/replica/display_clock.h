#pragma once

#include <chrono>

#include "common/base/time.h"
#include "common/playout/lag.h"

namespace posewire::sdk {

// A pose drawn longer ago than this is not on screen, so there is no jump from it to hide.
inline constexpr Duration kOnScreenFor = std::chrono::milliseconds(250);

// The moment that one character shows. The playout clock leaves room for a frame every tick, so a
// character that is sent less often lags behind it, until it too has two frames to move between.
class DisplayClock {
 public:
  // The server says what the lag is to be. `least_lag` is for frames that come less often than it
  // means them to, and for a server of the first release, which says nothing.
  void change_lag(const playout::LagChange& change) { told_.add(change); }
  // `earliest` is the time of the character's oldest frame. Returns whether its time leapt.
  bool show(RoomTime display, Duration least_lag, RoomTime earliest);
  void hide(RoomTime display);

  bool is_shown() const { return shown_; }
  RoomTime display() const { return display_; }  // The playout clock's, at the last update.
  RoomTime time() const { return time_; }        // Never goes back.
  RoomTime previous_time() const { return previous_time_; }

 private:
  bool shown_ = false;
  RoomTime display_;
  playout::LagSchedule told_;
  Duration lag_{0};
  RoomTime time_;
  RoomTime previous_time_;
};

}  // namespace posewire::sdk
