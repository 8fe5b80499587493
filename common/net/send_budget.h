#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "common/base/time.h"
#include "common/net/path_stats.h"
#include "common/net/ring.h"

namespace posewire::net {

// How much may be sent to one peer: never more than the cap in any one second, spread evenly over
// the ticks, and less while the path is congested or silent. Bytes are of whole datagrams. Room
// for the handshake and for keep-alives is held back, so those need not be reported.
class SendBudget {
 public:
  static constexpr std::size_t kMinBytesPerSecond = 1500;  // A smaller cap is raised to this.

  // `interval` is the usual time between calls of allowance().
  SendBudget(std::size_t bytes_per_second, Duration interval);

  // The bytes that may be sent now. Ask once a tick, after Channel::update. What is left unspent
  // carries over, until there is enough for an extra tick or an extra full datagram.
  std::size_t allowance(Instant now, const PathStats& path);

  // Reports a datagram sent since the last allowance(): what Session::send returned, or at worst
  // the payload and kMaxSealBytes.
  void spend(std::size_t bytes);

  void set_cap(std::size_t bytes_per_second);
  std::size_t cap() const { return cap_; }

  // Bytes a second being allowed at present.
  std::size_t rate() const { return static_cast<std::size_t>(rate_); }
  bool congested() const { return path_rate_.has_value(); }

 private:
  struct Spending {
    Instant time;
    std::size_t bytes = 0;
  };
  struct Delivery {
    Instant time;
    std::uint64_t bytes = 0;  // Since the start.
  };

  std::size_t usable() const;
  double full_rate() const;
  void follow_congestion(Instant now, Duration elapsed, const PathStats& path);
  std::optional<double> measure_delivery(Instant now, const PathStats& path);
  void slow_down(Instant now, double delivery_rate, const PathStats& path);

  std::size_t cap_;
  Duration interval_;
  std::optional<Instant> asked_at_;
  double rate_ = 0;
  double credit_ = 0;
  Ring<Spending> last_second_;
  std::size_t spent_last_second_ = 0;

  std::optional<double> path_rate_;  // What the path seems able to carry, while under the cap.
  Ring<Delivery> deliveries_;
  Duration empty_rtt_ = Duration::max();  // The round trip with no queue.
  Instant slowed_at_;
  std::uint64_t samples_when_slowed_ = 0;
  Duration rtt_when_slowed_{};
  int futile_slowdowns_ = 0;
};

}  // namespace posewire::net
