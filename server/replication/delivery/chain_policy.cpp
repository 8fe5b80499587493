#include "server/replication/delivery/chain_policy.h"

#include <algorithm>
#include <utility>

namespace posewire::replication {
namespace {

// Counts of packets. A link that loses 2% passes the first without a loss once in twenty times, and
// one that loses 5% passes the second at under the bound below once in a hundred. With one loss in
// the third, chains without parity are frozen for 0.3% of the time.
constexpr std::uint64_t kFirstCleanRun = 150;
constexpr double kLeastSample = 200;
constexpr std::uint64_t kCleanRun = 2000;
constexpr double kRemembered = 1000;

// Parity repairs one loss in a group. Above about 2%, too many groups have two.
constexpr double kLossToTakeUpParity = 0.0175;
constexpr double kLossToGiveUpParity = 0.03;
// Repairs hide most losses from the sender, and bursts defeat them, so it also counts the breaks.
constexpr double kMostBreaks = 2.5;

// For less than this a tick, a packet of parity costs more than a chain saves. The first is
// measured without a chain, and the second with one.
constexpr double kBytesToTakeUpParity = 400;
constexpr double kBytesToGiveUpParity = 200;
constexpr double kTicksAveraged = 32;

}  // namespace

ChainPolicy::Delivery ChainPolicy::choose(bool fits_parity) const {
  if (acked_ - acked_by_last_loss_ >= (lost_ == 0 ? kFirstCleanRun : kCleanRun))
    return Delivery::kChain;
  const bool has_chain = delivery_ != Delivery::kBaselines;
  const bool suits_parity =
      may_use_parity_ && fits_parity && packets_ >= kLeastSample &&
      breaks_ < (has_chain ? kMostBreaks : 1) &&
      losses_ < packets_ * (wants_parity() ? kLossToGiveUpParity : kLossToTakeUpParity) &&
      pose_bytes_ > (has_chain ? kBytesToGiveUpParity : kBytesToTakeUpParity);
  return suits_parity ? Delivery::kChainWithParity : Delivery::kBaselines;
}

void ChainPolicy::update(const net::PathStats& path, bool broke, std::size_t pose_bytes,
                         bool fits_parity) {
  const auto acked =
      static_cast<double>(path.packets_acked - std::exchange(acked_, path.packets_acked));
  const auto lost =
      static_cast<double>(path.packets_lost - std::exchange(lost_, path.packets_lost));
  if (lost > 0) acked_by_last_loss_ = acked_;
  const double kept = std::max(0.0, 1 - (acked + lost) / kRemembered);
  packets_ = kept * packets_ + acked + lost;
  losses_ = kept * losses_ + lost;
  breaks_ = kept * breaks_ + (broke && wants_parity() ? 1 : 0);
  pose_bytes_ += (static_cast<double>(pose_bytes) - pose_bytes_) / kTicksAveraged;
  is_unheard_ = path.overdue > Duration(0);
  delivery_ = choose(fits_parity);
}

}  // namespace posewire::replication
