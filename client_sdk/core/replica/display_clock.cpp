#include "client_sdk/core/replica/display_clock.h"

#include <algorithm>

namespace posewire::sdk {

bool DisplayClock::show(RoomTime display, Duration least_lag, RoomTime earliest) {
  const Duration wanted = std::max(told_.at(display), std::min(least_lag, playout::kLongestLag));
  // By itself it changes by a quarter of the time that passes. When it is told, it can go a little
  // faster than the server has it change, so that news that came late is caught up with.
  const bool is_told = told_.latest() != playout::LagChange();
  const Duration step = is_told ? (display - display_) * 4 / 10 : (display - display_) / 4;
  // A lag that the server slides never gets this far off. One that it cuts does, as when the camera
  // has moved to a far character, and to slew it away would take most of a second.
  constexpr Duration kLongestCatchUp = std::chrono::milliseconds(200);
  const bool leaps = lag_ - wanted > kLongestCatchUp;
  lag_ = shown_ && !leaps ? std::clamp(wanted, lag_ - step, lag_ + step) : wanted;

  const RoomTime time = std::max(display - lag_, earliest);
  previous_time_ = shown_ ? time_ : time;
  time_ = std::max(time, previous_time_);
  display_ = display;
  shown_ = true;
  return leaps;
}

void DisplayClock::hide(RoomTime display) {
  display_ = display;
  shown_ = false;
}

}  // namespace posewire::sdk
