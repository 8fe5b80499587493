#include "common/net/channel/congestion.h"

#include <algorithm>

namespace posewire::net {
namespace {

using namespace std::chrono_literals;

// Rates are bytes a second.
constexpr double kLowestRate = 1500;  // The smallest budget, which is a full datagram a second.

// While acknowledgements are overdue the rate keeps halving, to a sixteenth after one second. That
// spares a path that may be jammed, while a short outage costs next to nothing.
constexpr Duration kSilentHalvingTime = 250ms;
constexpr Duration::rep kMaxSilentHalvings = 4;
constexpr double kLowestSilentRate = 4096;  // A probe of any size can still go out promptly.

// Extra delay counts as a queue beyond this, which is under one tick at 30 a second, plus a
// multiple of the jitter. Lower values react sooner, but take a noisy link for a congested one.
constexpr Duration kToleratedQueue = 25ms;
constexpr int kToleratedJitters = 3;

// Long enough to average over many ticks' bursts, and short enough to follow a change of capacity.
constexpr Duration kDeliveryWindow = 500ms;

// Sending at 1 - q of the capacity drains q seconds of queue in one second. The bounds see that a
// long queue does not stop the stream, and that a short one drains despite error in the estimate.
constexpr double kLeastDrainShare = 0.5;
constexpr double kMostDrainShare = 0.9;

// A slowdown is judged once it can have shown: after a round trip, a few ticks, and fresh samples.
constexpr Duration kSlowdownMargin = 100ms;
constexpr std::uint64_t kFreshSamples = 6;  // Enough to replace all of PathStats::recent_rtt.
// One that leaves more than this of the queue was futile. That can be chance, but not so many
// times running.
constexpr int kFutileTenths = 9;
constexpr int kMaxFutileSlowdowns = 3;

// After t seconds with no queue, the rate grows by kGrowth + kGrowthRamp * t^2 of itself a second.
// That regains the usual cut of a tenth in about 0.7 s, and doubles the rate in about 1.8 s.
constexpr double kGrowth = 0.1;
constexpr double kGrowthRamp = 0.25;

// Loss counts as congestion only beyond that of any usable radio link. The price is that a
// bottleneck with no queue may be sent 1 / (1 - 0.55), or 2.2 times, what it carries. The packets
// counted make the estimate good to a few percent, and the time keeps one burst from deciding it.
constexpr double kCongestedLoss = 0.55;
constexpr std::uint64_t kLossCountPackets = 200;
constexpr Duration kLossCountTime = 1s;

}  // namespace

double CongestionControl::update(Instant now, Duration elapsed, double ceiling,
                                 const PathStats& path) {
  if (path.overdue > Duration{}) {
    // Silence says nothing about capacity, so the old rate is back with the first acknowledgement.
    while (!deliveries_.empty()) deliveries_.pop_front();
    loss_count_.reset();
  } else if (path.rtt_samples >= kFreshSamples) {
    follow(now, elapsed, path);
  }
  if (limit_ >= ceiling) limit_.reset();

  const double rate = limit_.value_or(ceiling);
  const auto halvings = std::min(path.overdue / kSilentHalvingTime, kMaxSilentHalvings);
  return std::max(rate / (1 << halvings), std::min(rate, kLowestSilentRate));
}

void CongestionControl::follow(Instant now, Duration elapsed, const PathStats& path) {
  const auto delivery_rate = measure_delivery(now, path);
  base_rtt_ = std::min(base_rtt_, path.recent_rtt);
  const Duration queue = path.recent_rtt - base_rtt_;
  if (queue > kToleratedQueue + kToleratedJitters * path.jitter) {
    if (delivery_rate) drain_queue(now, *delivery_rate, queue, path);
    return;
  }
  queue_when_slowed_.reset();
  if (delivery_rate && mostly_lost(now, path)) {
    slow_to(*delivery_rate, now, path);
  } else if (limit_) {
    // Gently near the rate that was too much, then ever faster, in case the bottleneck has gone.
    const double calm = to_seconds(now - slowed_at_);
    *limit_ *= 1 + to_seconds(elapsed) * (kGrowth + kGrowthRamp * calm * calm);
  }
}

std::optional<double> CongestionControl::measure_delivery(Instant now, const PathStats& path) {
  deliveries_.push_back({now, path.bytes_acked});
  while (deliveries_.size() > 1 && now - deliveries_[1].time >= kDeliveryWindow) {
    deliveries_.pop_front();
  }
  const Delivery& oldest = deliveries_.front();
  if (now - oldest.time < kDeliveryWindow / 2) return std::nullopt;
  return static_cast<double>(path.bytes_acked - oldest.bytes) / to_seconds(now - oldest.time);
}

// A bottleneck with next to no queue shows only as loss.
bool CongestionControl::mostly_lost(Instant now, const PathStats& path) {
  const LossCount current{now, path.packets_acked, path.packets_lost};
  if (!loss_count_) loss_count_ = current;
  const std::uint64_t lost = current.lost - loss_count_->lost;
  const std::uint64_t all = lost + current.acked - loss_count_->acked;
  if (all < kLossCountPackets || now - loss_count_->since < kLossCountTime) return false;
  loss_count_ = current;
  return static_cast<double>(lost) > kCongestedLoss * static_cast<double>(all);
}

void CongestionControl::drain_queue(Instant now, double delivery_rate, Duration queue,
                                    const PathStats& path) {
  if (queue_when_slowed_) {
    const bool took_effect = now - slowed_at_ >= path.rtt + kSlowdownMargin &&
                             path.rtt_samples - samples_when_slowed_ >= kFreshSamples;
    if (!took_effect) return;
  }
  const bool futile = queue_when_slowed_ && queue > *queue_when_slowed_ * kFutileTenths / 10;
  futile_slowdowns_ = futile ? futile_slowdowns_ + 1 : 0;
  if (futile_slowdowns_ == kMaxFutileSlowdowns) {
    // The delay is not of our making: the route has become longer.
    base_rtt_ = path.recent_rtt;
    limit_.reset();
    return;
  }
  slow_to(delivery_rate * std::clamp(1 - to_seconds(queue), kLeastDrainShare, kMostDrainShare), now,
          path);
  queue_when_slowed_ = queue;
}

void CongestionControl::slow_to(double rate, Instant now, const PathStats& path) {
  limit_ = std::max(rate, kLowestRate);
  slowed_at_ = now;
  samples_when_slowed_ = path.rtt_samples;
}

}  // namespace posewire::net
