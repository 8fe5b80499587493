#pragma once

#include <cstdint>
#include <optional>

#include "common/base/time.h"
#include "common/net/channel/path_stats.h"
#include "common/net/ring.h"

namespace posewire::net {

// Finds the rate that a path can carry. It goes by the queue that builds up in front of a
// bottleneck, and not by ordinary loss: on a radio link that has nothing to do with the rate.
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
  struct Tally {
    Instant since;
    std::uint64_t acked = 0;  // Packets, at that time.
    std::uint64_t lost = 0;
  };

  void follow(Instant now, Duration elapsed, const PathStats& path);
  std::optional<double> measure_delivery(Instant now, const PathStats& path);
  bool mostly_lost(Instant now, const PathStats& path);
  void drain_queue(Instant now, double delivery_rate, Duration queue, const PathStats& path);
  void slow_to(double rate, Instant now, const PathStats& path);

  std::optional<double> limit_;
  Ring<Delivery> deliveries_;
  std::optional<Tally> tally_;
  Duration empty_rtt_ = Duration::max();  // The round trip with no queue.

  Instant slowed_at_;
  std::uint64_t samples_when_slowed_ = 0;
  std::optional<Duration> queue_when_slowed_;  // Until that queue has drained.
  int futile_slowdowns_ = 0;
};

}  // namespace posewire::net
