#include "common/net/channel/congestion.h"

#include <algorithm>

namespace posewire::net {
namespace {

using namespace std::chrono_literals;

constexpr double kLowestRate = 1500;
constexpr double kLowestSilentRate = 4096;  // A probe of any size can still go out promptly.
constexpr Duration kSilentHalvingTime = 250ms;
constexpr Duration::rep kMaxSilentHalvings = 4;

constexpr Duration kToleratedQueue = 25ms;
constexpr Duration kDeliveryWindow = 500ms;
constexpr std::uint64_t kFreshSamples = 6;  // Enough to replace all of PathStats::recent_rtt.
constexpr int kMaxFutileSlowdowns = 3;

constexpr std::uint64_t kTallyPackets = 200;
constexpr double kHopelessLoss = 0.55;

}  // namespace

double CongestionControl::update(Instant now, Duration elapsed, double ceiling,
                                 const PathStats& path) {
  if (path.overdue > Duration{}) {
    // Silence says nothing about capacity, so the old rate is back with the first acknowledgement.
    while (!deliveries_.empty()) deliveries_.pop_front();
    tally_.reset();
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
  empty_rtt_ = std::min(empty_rtt_, path.recent_rtt);
  const Duration queue = path.recent_rtt - empty_rtt_;
  if (queue > kToleratedQueue + 3 * path.jitter) {
    if (delivery_rate) drain_queue(now, *delivery_rate, queue, path);
    return;
  }
  queue_when_slowed_.reset();
  if (delivery_rate && mostly_lost(now, path)) {
    slow_to(*delivery_rate, now, path);
  } else if (limit_) {
    // Gently near the rate that was too much, then ever faster, in case the bottleneck has gone.
    const double calm = to_seconds(now - slowed_at_);
    *limit_ *= 1 + to_seconds(elapsed) * (0.1 + 0.25 * calm * calm);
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

// A bottleneck with next to no queue shows only as loss, far beyond that of any usable radio link.
bool CongestionControl::mostly_lost(Instant now, const PathStats& path) {
  const Tally current{now, path.packets_acked, path.packets_lost};
  if (!tally_) tally_ = current;
  const std::uint64_t lost = current.lost - tally_->lost;
  const std::uint64_t all = lost + current.acked - tally_->acked;
  if (all < kTallyPackets || now - tally_->since < 1s) return false;
  tally_ = current;
  return static_cast<double>(lost) > kHopelessLoss * static_cast<double>(all);
}

void CongestionControl::drain_queue(Instant now, double delivery_rate, Duration queue,
                                    const PathStats& path) {
  if (queue_when_slowed_) {
    const bool took_effect = now - slowed_at_ >= path.rtt + 100ms &&
                             path.rtt_samples - samples_when_slowed_ >= kFreshSamples;
    if (!took_effect) return;
  }
  const bool futile = queue_when_slowed_ && queue > *queue_when_slowed_ * 9 / 10;
  futile_slowdowns_ = futile ? futile_slowdowns_ + 1 : 0;
  if (futile_slowdowns_ == kMaxFutileSlowdowns) {
    // The delay is not of our making: the route has become longer.
    empty_rtt_ = path.recent_rtt;
    limit_.reset();
    return;
  }
  // While there is a queue, what is delivered is the capacity. Stay under it to drain in a second.
  slow_to(delivery_rate * std::clamp(1 - to_seconds(queue), 0.5, 0.9), now, path);
  queue_when_slowed_ = queue;
}

void CongestionControl::slow_to(double rate, Instant now, const PathStats& path) {
  limit_ = std::max(rate, kLowestRate);
  slowed_at_ = now;
  samples_when_slowed_ = path.rtt_samples;
}

}  // namespace posewire::net
