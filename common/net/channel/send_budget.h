#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "common/base/time.h"
#include "common/net/channel/congestion.h"
#include "common/net/channel/path_stats.h"
#include "common/net/ring.h"

namespace posewire::net {

// How much may be sent to one peer: never more than the cap in any one second, spread evenly over
// the ticks, and less while the path is congested or silent. Bytes are of whole datagrams. Room
// for the handshake and for keep-alives is held back, so those need not be reported.
//
// Two mechanisms work together. A token bucket, filled at the rate that congestion control allows,
// paces the ticks. A bucket alone can exceed its rate by what it has saved up, so a log of the last
// second's spending enforces the cap exactly.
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

  // Bytes a second being allowed at present.
  std::size_t rate() const { return static_cast<std::size_t>(rate_); }
  bool congested() const { return congestion_.congested(); }

 private:
  struct Spending {
    Instant time;
    std::size_t bytes = 0;
  };

  std::size_t usable() const;

  std::size_t cap_;
  Duration interval_;
  CongestionControl congestion_;
  std::optional<Instant> asked_at_;
  double rate_ = 0;
  double credit_ = 0;  // The bytes in the bucket.
  Ring<Spending> last_second_;
  std::size_t spent_last_second_ = 0;
};

}  // namespace posewire::net
