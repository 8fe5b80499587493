#include "common/state/playhead.h"

#include <algorithm>
#include <cmath>

namespace posewire::state {

namespace {

constexpr double kCentury = 3e9;  // Seconds. What is further off never comes.

// Exactly std::fmod(), which takes longer with each bit of the quotient.
double remainder_of(double time, double duration) {
  const double left = std::fma(-std::floor(time / duration), duration, time);
  return time > 0 && left >= 0 && left < duration ? left : std::fmod(time, duration);
}

}  // namespace

RoomTime Ramp::end() const {
  if (time_scale == 1 || length == Duration(0)) return start + length;
  const double seconds = to_seconds(length);
  return seconds < kCentury * time_scale ? start + from_seconds(seconds / time_scale) : kNever;
}

float Ramp::progress(RoomTime time) const {
  if (time >= end()) return 1;
  if (time <= start) return 0;
  return static_cast<float>(to_seconds(time - start) * time_scale / to_seconds(length));
}

Duration Ramp::left_at(RoomTime time) const {
  if (time >= end()) return Duration(0);
  const Duration passed = from_seconds(to_seconds(std::max(time, start) - start) * time_scale);
  return std::max(length - passed, Duration(0));
}

Ramp Ramp::rescaled(RoomTime now, float scale) const {
  // A step that is taken at this very moment must still be seen as one.
  if (start == now) return {start, length, from, to, scale};
  return {now, left_at(now), at(now), to, scale};
}

float Ramp::at(RoomTime time) const {
  return std::lerp(from, to, progress(time));
}

ClipPlace Playhead::place_at(RoomTime now, double duration) const {
  // Rounding to nanoseconds must not leave a track that has run out just short of its last marker.
  if (now >= runs_out_at(duration)) return {0, speed > 0 ? duration : 0};
  // So a loop that is started from its very edge wraps after that, with its events.
  if (now == anchor && time >= 0 && time <= duration) return {0, time};
  const double reached = time + speed * to_seconds(now - anchor);
  if (!looped || speed == 0 || duration == 0) return {0, std::clamp(reached, 0.0, duration)};
  double within = remainder_of(reached, duration);
  if (within < 0 || (within == 0 && speed < 0)) within += duration;
  return {std::llround((reached - within) / duration), within};
}

RoomTime Playhead::time_of(ClipPlace place, double duration) const {
  if (speed == 0) return anchor;
  const double seconds = (static_cast<double>(place.lap) * duration + place.time - time) / speed;
  return seconds < kCentury ? anchor + from_seconds(seconds) : kNever;
}

RoomTime Playhead::runs_out_at(double duration) const {
  if (looped || speed == 0) return kNever;
  return time_of({.time = speed > 0 ? duration : 0}, duration);
}

}  // namespace posewire::state
