#include "common/net/channel/path_mtu.h"
#include <algorithm>

namespace posewire::net {
namespace {

// At 30% loss, chance alone makes the second happen once in 1,400 large packets, which costs only
// the next probe. The first is for a new connection, which may be stuck until it happens.
constexpr int kLossesUnproven = 3;
constexpr int kLossesProven = 6;
constexpr int kProbesOfOneSize = 3;
constexpr Duration kProbeSpacing = std::chrono::milliseconds(100);
constexpr std::size_t kCloseEnough = 16;

}  // namespace

std::size_t PathMtu::next_limit(Instant now, bool is_heard) const {
  const bool tries_full = fails_ > kMaxPayloadBytes;
  const bool searches =
      passes_ < kMaxPayloadBytes && (tries_full || fails_ - passes_ > kCloseEnough);
  if (!searches || !is_heard || probe_ || now - probed_at_ < kProbeSpacing) return passes_;
  return tries_full ? kMaxPayloadBytes : (passes_ + fails_) / 2;
}

void PathMtu::on_sent(Sequence sequence, std::size_t bytes, Instant now) {
  next_sequence_ = sequence + 1;
  if (bytes <= passes_) return;
  probe_ = sequence;
  probed_at_ = now;
}

void PathMtu::on_acked(Sequence sequence, std::size_t bytes) {
  if (bytes <= kLeast) return;
  is_proven_ = true;
  if (sequence == probe_) {
    probe_.reset();
    // Packets seldom fill their last few bytes.
    const bool is_full = fails_ > kMaxPayloadBytes && bytes + kCloseEnough >= kMaxPayloadBytes;
    passes_ = is_full ? kMaxPayloadBytes : bytes;
    probes_lost_ = 0;
  }
  // One that is only a little over the least says nothing of those that are being lost.
  if (bytes >= least_lost_) losses_ = 0;
}

void PathMtu::on_lost(Sequence sequence, std::size_t bytes) {
  if (sequence == probe_) {
    probe_.reset();
    if (++probes_lost_ < kProbesOfOneSize) return;
    fails_ = bytes;
    probes_lost_ = 0;
  } else if (bytes > kLeast && sequence >= counts_from_) {
    least_lost_ = losses_ == 0 ? bytes : std::min(least_lost_, bytes);
    if (++losses_ < (is_proven_ ? kLossesProven : kLossesUnproven)) return;
    passes_ = kLeast;
    fails_ = kMaxPayloadBytes + 1;
    losses_ = probes_lost_ = 0;
    probe_.reset();
    counts_from_ = next_sequence_;
  }
}

}  // namespace posewire::net
