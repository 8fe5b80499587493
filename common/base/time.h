#pragma once

#include <chrono>
#include <cmath>
#include <cstdint>

namespace posewire {

using Duration = std::chrono::nanoseconds;

// A moment on this process's own clock. Cores never read it; their callers pass it in.
using Instant = std::chrono::steady_clock::time_point;

// A moment on a room's clock, which reads zero at tick 0.
struct RoomClock {};
using RoomTime = std::chrono::time_point<RoomClock, Duration>;
inline constexpr RoomTime kNever = RoomTime::max();

using Tick = std::int64_t;

constexpr double to_seconds(Duration duration) {
  return static_cast<double>(duration.count()) / 1e9;
}

constexpr double to_seconds(RoomTime time) {
  return to_seconds(time.time_since_epoch());
}

inline Duration from_seconds(double seconds) {
  return Duration(std::llround(seconds * 1e9));
}

// Converts between a room's ticks and its time, with no drift however long the room lives.
class TickRate {
 public:
  static constexpr int kMax = 240;

  constexpr explicit TickRate(int per_second) : per_second_(per_second) {}

  constexpr int per_second() const { return per_second_; }
  constexpr Duration interval() const { return Duration(kSecond / per_second_); }

  constexpr RoomTime time_of(Tick tick) const {
    return RoomTime(
        Duration(tick / per_second_ * kSecond + tick % per_second_ * kSecond / per_second_));
  }

  constexpr Tick at_or_before(RoomTime time) const {
    const std::int64_t count = time.time_since_epoch().count();
    const std::int64_t seconds = count / kSecond - (count % kSecond < 0 ? 1 : 0);
    const std::int64_t rest = count - seconds * kSecond;
    return seconds * per_second_ + ((rest + 1) * per_second_ - 1) / kSecond;
  }

  // Forgives a microsecond, so that a time written in decimal lands on the tick it means.
  constexpr Tick at_or_after(RoomTime time) const {
    return at_or_before(time - kSlack - Duration(1)) + 1;
  }

  static constexpr Duration kSlack = std::chrono::microseconds(1);

 private:
  static constexpr std::int64_t kSecond = 1'000'000'000;
  int per_second_;
};

}  // namespace posewire
