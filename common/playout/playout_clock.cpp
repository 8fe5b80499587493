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

// Past the newest stamp. It lets motion coast to a halt, and after a sender's stall it is waited
// out in this long again.
constexpr Duration kLongestOverrun = 120ms;

// Drift is measured over three blocks of so many samples, each standing for its earliest arrival.
// Under the least, it is jitter or two crystals, and the slewing absorbs it.
constexpr std::size_t kDriftBlock = 12;
constexpr double kLeastDrift = 0.02;
constexpr double kMostDrift = 0.9;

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

// The lesser of two slopes, so that one step, as when a route changes, does not pass for a trend.
double PlayoutClock::measure_drift() const {
  if (sample_count_ < 3 * kDriftBlock) return 0;
  std::array<const Sample*, 3> earliest{};
  for (std::size_t age = 0; age < 3 * kDriftBlock; ++age) {
    const Sample& sample = samples_[(sample_count_ - 1 - age) % kWindow];
    const Sample*& best = earliest[age / kDriftBlock];
    if (best == nullptr || sample.lateness < best->lateness) best = &sample;
  }
  double drift = kMostDrift;
  for (std::size_t block = 0; block < 2; ++block) {
    const Sample& newer = *earliest[block];
    const Sample& older = *earliest[block + 1];
    // Two that lie close together across a boundary say little.
    const Duration span =
        std::max(newer.arrived - older.arrived, Duration::rep{kDriftBlock} * interval_);
    drift = std::min(drift, to_seconds(newer.lateness - older.lateness) / to_seconds(span));
  }
  return drift < kLeastDrift ? 0 : drift;
}

void PlayoutClock::add_sample(Instant now, float loss) {
  // Only the newest stamp counts, so a backlog or a slow caller does not pass for a slow link.
  const Duration lateness = offset(now, *newest_);
  Duration peak = lateness + interval_;
  if (started()) {
    const Duration waited = offset(*advanced_at_, sampled_);
    if (waited < peak + kLongestGap) peak = std::max(peak, waited);
  }
  samples_[sample_count_++ % kWindow] = {now, lateness, peak};
  sampled_ = *newest_;
  sampled_at_ = now;
  drift_ = measure_drift();
  is_waiting_ = started() && time_ > *newest_ + (is_waiting_ ? Duration(0) : interval_);

  const std::size_t count = std::min(sample_count_, kWindow);
  std::array<Duration, kWindow> peaks{};
  least_lateness_ = lateness;
  for (std::size_t index = 0; index < count; ++index) {
    // An older sample counts as it would be now, though never as later than the newest could be.
    const Sample& sample = samples_[index];
    const Duration gained = std::clamp(scaled(now - sample.arrived, drift_), Duration(0),
                                       std::max(lateness - sample.lateness, Duration(0)));
    peaks[index] = sample.peak + gained;
    least_lateness_ = std::min(least_lateness_, sample.lateness + gained);
  }
  // Those from before a sender lost time say nothing of the link.
  least_lateness_ = std::max(least_lateness_, lateness - kLongestGap);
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
  const RoomTime target(now.time_since_epoch() - target_offset_ -
                        scaled(now - sampled_at_, drift_));
  RoomTime next = time_;
  if (started()) {
    const Duration elapsed = scaled(now - *advanced_at_, 1 - drift_);
    const Duration most = std::chrono::abs(behind_);
    next += std::max(Duration(0), elapsed + std::clamp(scaled(elapsed, slew()), -most, most));
  }
  // After a hold it goes straight on to where it would have been, unless the sender stopped too.
  if (!started() || target - next > kJumpDistance || (is_held_ && target > next)) next = target;
  const RoomTime limit = *newest_ + interval_ + kLongestOverrun;
  is_held_ = next > limit;
  next = std::min(next, limit);
  if (!is_waiting_) time_ = started() ? std::max(time_, next) : next;
  behind_ = target - time_;
  advanced_at_ = now;
}

Duration PlayoutClock::buffering() const {
  return started() ? offset(*advanced_at_, time_) - least_lateness_ : Duration(0);
}

}  // namespace posewire::playout
