#include "client_sdk/core/replica/display_clock.h"

#include <algorithm>

namespace posewire::sdk {

void DisplayClock::show(RoomTime display, Duration least_lag, RoomTime earliest) {
  const Duration wanted = std::max(told_.at(display), std::min(least_lag, playout::kLongestLag));
  // A little faster than the server has it change, so that news that came late is caught up with.
  const Duration step = (display - display_) * 4 / 10;
  lag_ = shown_ ? std::clamp(wanted, lag_ - step, lag_ + step) : wanted;

  const RoomTime time = std::max(display - lag_, earliest);
  previous_time_ = shown_ ? time_ : time;
  time_ = std::max(time, previous_time_);
  display_ = display;
  shown_ = true;
}

void DisplayClock::hide(RoomTime display) {
  display_ = display;
  shown_ = false;
}

}  // namespace posewire::sdk
