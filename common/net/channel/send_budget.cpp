#include "common/net/channel/send_budget.h"

#include <algorithm>

#include "common/net/secure/session.h"

namespace posewire::net {
namespace {

constexpr Duration kWindow = std::chrono::seconds(1);
constexpr std::size_t kKeepAliveReserve =
    kWindow / Session::kKeepAliveInterval * Session::kMaxKeepAliveBytes;
// Four challenges and two keep-alives. A client repeats its request every 100 ms, so this covers
// round trips up to 400 ms.
constexpr std::size_t kHandshakeReserve = 1400;

// Just under the cap, by about one tick in thirty, so that a tick that runs early does not find the
// window full.
constexpr double kPacedShare = 0.97;

// A call that comes late earns credit for at most this many intervals, so no burst follows a stall.
constexpr int kMostIntervalsEarned = 2;

}  // namespace

SendBudget::SendBudget(std::size_t bytes_per_second, Duration interval)
    : cap_(std::max(bytes_per_second, kMinBytesPerSecond)), interval_(interval) {}

std::size_t SendBudget::allowance(Instant now, const PathStats& path) {
  if (!asked_at_) {
    spent_last_second_ = std::min(kHandshakeReserve, usable() / 2);
    last_second_.push_back({now, spent_last_second_});
  }
  const Duration elapsed =
      asked_at_ ? std::clamp(now - *asked_at_, Duration{}, kMostIntervalsEarned * interval_)
                : interval_;
  asked_at_ = now;
  while (!last_second_.empty() && now - last_second_.front().time >= kWindow) {
    spent_last_second_ -= last_second_.front().bytes;
    last_second_.pop_front();
  }

  rate_ = congestion_.update(now, elapsed, kPacedShare * static_cast<double>(usable()), path);
  const double per_tick = rate_ * to_seconds(interval_);
  // The bucket must hold a full datagram, or a small budget could never send one.
  const double most = per_tick + std::max(per_tick, double{kMaxDatagramBytes});
  // Credit does not build up against a full window, or each burst would echo a second later.
  const auto unspent = static_cast<double>(usable() - std::min(usable(), spent_last_second_));
  credit_ = std::min({credit_ + rate_ * to_seconds(elapsed), most, unspent});
  return static_cast<std::size_t>(std::max(credit_, 0.0));
}

void SendBudget::spend(std::size_t bytes) {
  credit_ -= static_cast<double>(bytes);
  if (!asked_at_) return;
  if (last_second_.empty() || last_second_.back().time != *asked_at_) {
    last_second_.push_back({*asked_at_, 0});
  }
  last_second_.back().bytes += bytes;
  spent_last_second_ += bytes;
}

void SendBudget::set_cap(std::size_t bytes_per_second) {
  cap_ = std::max(bytes_per_second, kMinBytesPerSecond);
}

// No link is faster than the second bound, which keeps the arithmetic exact.
std::size_t SendBudget::usable() const {
  return std::min<std::size_t>(cap_, 1U << 31) - kKeepAliveReserve;
}

}  // namespace posewire::net
