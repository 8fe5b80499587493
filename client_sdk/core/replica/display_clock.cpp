#include "client_sdk/core/replica/display_clock.h"

#include <algorithm>

namespace posewire::sdk {
namespace {

using namespace std::chrono_literals;

constexpr Duration kLongestLag = 2s;  // A longer gap is an outage, not a rate.
constexpr int kLagSlew = 4;           // Its time runs a quarter fast or slow while its lag changes.
// Slewing this away takes most of a second. Beyond it, a leap is the lesser evil.
constexpr Duration kLongestCatchUp = 200ms;

}  // namespace

bool DisplayClock::show(RoomTime display, Duration wanted_lag, RoomTime earliest) {
  const Duration wanted = std::min(wanted_lag, kLongestLag);
  const Duration step = (display - display_) / kLagSlew;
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
