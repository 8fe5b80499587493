// Selective acknowledgements. Each packet reports all the arrivals that the peer is not yet known
// to have heard of, so a lost report costs nothing, and on a clean link a report is a few bytes.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "common/base/bytes.h"
#include "common/base/time.h"
#include "common/net/sequence_window.h"

namespace posewire::net {

// Which packets have arrived, counting back from the newest. The fields are those of `Packet`.
struct AckReport {
  std::uint64_t newest = 0;
  Duration delay{};
  std::uint64_t run = 0;
  ByteView bits;

  // How far back from `newest` the oldest packet that it acknowledges lies.
  std::uint64_t reach() const;
  bool contains(std::uint64_t sequence) const;
};

// The share of recent packets that were lost, as a running mean.
class LossMeter {
 public:
  float value() const { return value_; }

  void count(bool lost) {
    count_ = std::min(count_ + 1, kMemory);
    value_ += ((lost ? 1.0F : 0.0F) - value_) / count_;
  }

  // One that was counted as lost was only late.
  void retract() { value_ = std::max(0.0F, value_ - 1 / count_); }

 private:
  // In packets. One loss then reads as under 1%, and a change shows within a few seconds.
  static constexpr float kMemory = 128;

  float value_ = 0;
  float count_ = 16;  // So that one early loss does not read as all of them.
};

// The peer's packets: which have arrived, and which of those it has yet to hear about.
class ReceivedPackets {
 public:
  std::optional<std::uint64_t> newest() const { return window_.newest(); }
  bool is_fresh(std::uint64_t sequence) const { return window_.is_fresh(sequence); }
  float loss() const { return loss_.value(); }

  // `sequence` must be fresh.
  void add(std::uint64_t sequence, Instant now);

  // All that the peer is not known to have heard, if there is any. Valid until the next report.
  std::optional<AckReport> report(Instant now);

  // The peer has heard about every arrival before this sequence number.
  std::uint64_t heard_until() const { return heard_until_; }
  void confirm_heard(std::uint64_t until) { heard_until_ = std::max(heard_until_, until); }

 private:
  SequenceWindow window_;
  Instant newest_arrived_;
  std::uint64_t heard_until_ = 0;
  LossMeter loss_;
  std::array<std::uint8_t, SequenceWindow::kSize / 8> bits_{};
};

}  // namespace posewire::net
