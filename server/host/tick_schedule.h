#pragma once

#include "common/base/time.h"

namespace posewire::host {

// Tick n is due at the start plus n over the rate. A room that is late runs its ticks back to back,
// but past kLongestCatchUp it gives the time up, so that a pause is not followed by a burst.
class TickSchedule {
 public:
  static constexpr Duration kLongestCatchUp = std::chrono::seconds(1);

  TickSchedule(TickRate rate, Instant start) : rate_(rate), start_(start) {}

  Instant due(Tick tick) const { return start_ + rate_.time_of(tick).time_since_epoch(); }

  Instant start() const { return start_; }  // When tick 0 would have been due, after all slips.

  // Makes `next` due now if it is too late to catch up. Returns the ticks of time given up.
  Tick slip_if_far_behind(Tick next, Instant now) {
    const Duration late = now - due(next);
    if (late <= kLongestCatchUp) return 0;
    start_ += late;
    return late / rate_.interval();
  }

 private:
  TickRate rate_;
  Instant start_;
};

}  // namespace posewire::host
