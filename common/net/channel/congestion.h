#pragma once

#include <cstdint>
#include <optional>

#include "common/base/time.h"
#include "common/net/channel/path_stats.h"
#include "common/net/ring.h"

namespace posewire::net {

// Delay-based congestion control: finds the rate that a path can carry.
//
// Sending too fast builds a queue in front of the bottleneck, which shows as a round trip longer
// than the path's base. While there is a queue, the rate being delivered is the path's capacity. So
// the sender drops below that rate until the queue has drained, and then climbs again. Ordinary
// loss is not a signal, because on a radio link it has nothing to do with the rate. There is no
// slow start here: a stream of poses needs its rate at once.
class CongestionControl {
 public:
  // Returns the bytes a second to send at, which is at most `ceiling`.
  double update(Instant now, Duration elapsed, double ceiling, const PathStats& path);

  bool congested() const { return limit_.has_value(); }

 private:
  struct Delivery {
    Instant time;
    std::uint64_t bytes = 0;  // Since the start.
  };
  struct LossCount {
    Instant since;
    std::uint64_t acked = 0;  // Packets, at that time.
    std::uint64_t lost = 0;
  };

  void follow(Instant now, Duration elapsed, const PathStats& path);
  std::optional<double> measure_delivery(Instant now, const PathStats& path);
  bool mostly_lost(Instant now, const PathStats& path);
  void drain_queue(Instant now, double delivery_rate, Duration queue, const PathStats& path);
  void slow_to(double rate, Instant now, const PathStats& path);

  std::optional<double> limit_;  // Bytes a second; none while the path carries the ceiling.
  Ring<Delivery> deliveries_;
  std::optional<LossCount> loss_count_;
  Duration base_rtt_ = Duration::max();  // The round trip with no queue.

  Instant slowed_at_;
  std::uint64_t samples_when_slowed_ = 0;
  std::optional<Duration> queue_when_slowed_;  // Until that queue has drained.
  int futile_slowdowns_ = 0;
};

}  // namespace posewire::net
