#pragma once

#include <optional>

#include "common/base/time.h"
#include "common/net/channel/channel.h"

namespace posewire::net {

// Finds the largest payload that a path carries, when it drops larger ones in silence.
//
// It assumes the full size until several large packets in a row are lost. It then falls back to a
// size that the handshake has proved, and searches upward by letting one ordinary packet at a time
// be larger. The search tries the full size first, since the cause is more often an outage.
class PathMtu {
 public:
  // A connection request's datagram is this and the largest seal.
  static constexpr std::size_t kLeast = 1053;

  std::size_t size() const { return passes_; }
  // What the next packet may be. `is_heard` is whether acknowledgements are coming.
  std::size_t next_limit(Instant now, bool is_heard) const;

  void on_sent(Sequence sequence, std::size_t bytes, Instant now);
  void on_acked(Sequence sequence, std::size_t bytes);
  void on_lost(Sequence sequence, std::size_t bytes);

 private:
  std::size_t passes_ = kMaxPayloadBytes;
  std::size_t fails_ = kMaxPayloadBytes + 1;
  bool is_proven_ = false;      // Some large packet has arrived.
  int losses_ = 0;              // Of large packets in a row,
  std::size_t least_lost_ = 0;  // and the smallest of those.
  int probes_lost_ = 0;
  Sequence next_sequence_ = 0;
  Sequence counts_from_ = 0;  // Earlier losses are explained.
  std::optional<Sequence> probe_;
  Instant probed_at_;
};

}  // namespace posewire::net
