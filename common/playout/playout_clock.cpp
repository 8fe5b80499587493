#include "common/playout/playout_clock.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace posewire::playout {
namespace {

using namespace std::chrono_literals;

// A longer silence is a stall, which no bearable delay would hide, so it must not add any.
constexpr Duration kLongestGap = 250ms;

// The delay covers all but the worst one in this many waits. Covering the very worst would let a
// single spike delay everything for a whole window.
constexpr std::size_t kWaitsPerUncovered = 50;
// A usual wait is one that only one in this many exceeds.
constexpr std::size_t kWaitsPerUnusual = 4;

// The clock closes its distance from the target with this time constant. A shorter one follows the
// link sooner, but passes more of its jitter on as changes of speed.
constexpr double kSettlingSeconds = 0.5;
// The bounds on that change of speed. Running fast is kept mild because it shows. Slowing may go as
// far as standing still, because the alternative is to starve.
constexpr double kFastestCatchUp = 0.25;
constexpr double kStandstill = -1.0;
// From further behind than this, catching up smoothly would take well over a second, so it jumps.
constexpr Duration kJumpDistance = 300ms;

// A stamp arrives if any packet of its tick does, so the waits can hide the loss of one character's
// pose. Allowing for n losses in a row leaves about loss^(n + 1) of the poses uncovered, and these
// thresholds keep that within about the 2% that is accepted above, up to 27% loss.
int losses_to_bridge(float loss) {
  constexpr float kLightLoss = 0.01F;
  constexpr float kHeavyLoss = 0.15F;
  return loss < kLightLoss ? 0 : loss < kHeavyLoss ? 1 : 2;
}

Duration offset(Instant now, RoomTime stamp) {
  return now.time_since_epoch() - stamp.time_since_epoch();
}

Duration scaled(Duration duration, double factor) {
  return from_seconds(to_seconds(duration) * factor);
}

Duration nth_largest(std::span<Duration> values, std::size_t rank) {
  const auto nth = values.begin() + static_cast<std::ptrdiff_t>(rank);
  std::ranges::nth_element(values, nth, std::greater());
  return *nth;
}

}  // namespace

void PlayoutClock::observe(RoomTime stamp) {
  newest_ = std::max(stamp, newest_.value_or(stamp));
}

void PlayoutClock::add_sample(Instant now, float loss) {
  // Only the newest stamp counts, so a backlog or a slow caller does not pass for a slow link.
  const Duration lateness = offset(now, *newest_);
  Duration peak = lateness + interval_;
  if (started()) {
    const Duration waited = offset(*advanced_at_, sampled_);
    if (waited < peak + kLongestGap) peak = std::max(peak, waited);
  }
  samples_[sample_count_++ % kWindow] = {lateness, peak};
  sampled_ = *newest_;

  const std::size_t count = std::min(sample_count_, kWindow);
  std::array<Duration, kWindow> peaks{};
  least_lateness_ = lateness;
  for (std::size_t index = 0; index < count; ++index) {
    peaks[index] = samples_[index].peak;
    least_lateness_ = std::min(least_lateness_, samples_[index].lateness);
  }
  const std::span window(peaks.data(), count);
  const Duration starves_at =
      std::max(nth_largest(window, count / kWaitsPerUncovered),
               nth_largest(window, count / kWaitsPerUnusual) + losses_to_bridge(loss) * interval_);
  // One interval more gives cubic interpolation the frame after the one it is heading for.
  target_offset_ = std::min(starves_at, lateness + interval_ + kLongestGap) + interval_;
}

double PlayoutClock::slew() const {
  return std::clamp(to_seconds(behind_) / kSettlingSeconds, kStandstill, kFastestCatchUp);
}

void PlayoutClock::advance(Instant now, float loss) {
  if (!newest_ || (started() && now < *advanced_at_)) return;
  if (!started() || *newest_ > sampled_) add_sample(now, loss);
  const RoomTime target(now.time_since_epoch() - target_offset_);
  if (started()) {
    const Duration elapsed = now - *advanced_at_;
    const Duration most = std::chrono::abs(behind_);
    time_ += std::max(Duration(0), elapsed + std::clamp(scaled(elapsed, slew()), -most, most));
  }
  if (!started() || target - time_ > kJumpDistance) time_ = target;
  behind_ = target - time_;
  advanced_at_ = now;
}

Duration PlayoutClock::buffering() const {
  return started() ? offset(*advanced_at_, time_) - least_lateness_ : Duration(0);
}

}  // namespace posewire::playout
