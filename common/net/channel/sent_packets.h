#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "common/net/channel/acks.h"
#include "common/net/channel/path_stats.h"
#include "common/net/channel/stream_format.h"
#include "common/net/ring.h"

namespace posewire::net {

struct SentPacket {
  enum class Fate : std::uint8_t { kUnknown, kAcked, kLost };

  Instant time;
  std::optional<Tick> tick;
  std::uint64_t reported_until = 0;     // It told of every arrival before this sequence number.
  std::array<PieceRanges, 2> pieces{};  // By stream.
  std::uint16_t bytes = 0;
  bool wants_ack = false;
  Fate fate = Fate::kUnknown;
};

// Loss detection and round-trip measurement, over our own recent packets.
//
// A packet is judged lost in one of two ways. Usually a later packet is acknowledged without it, by
// more than reordering explains. If there is no later packet, or none gets through, it times out.
// The judgement is quick and may be wrong, so a lost packet is kept for a while, and a late
// acknowledgement still counts.
class SentPackets {
 public:
  class Listener {
   public:
    virtual void on_acked(std::uint64_t sequence, const SentPacket& packet) = 0;
    virtual void on_lost(std::uint64_t sequence, const SentPacket& packet) = 0;

   protected:
    ~Listener() = default;
  };

  std::uint64_t next_sequence() const { return first_ + packets_.size(); }
  std::optional<std::uint64_t> newest_acked() const { return newest_acked_; }
  const PathStats& path() const { return path_; }

  void add(const SentPacket& packet, Listener& listener);

  // `report` must lie within what was sent, and be no older than the one before.
  void apply(const AckReport& report, Instant now, Listener& listener);

  // Gives up on packets whose acknowledgement is overdue.
  void update(Instant now, Listener& listener);

  // One of the peer's packets came late, so what we have sent since did not tell of it.
  void unreport_from(std::uint64_t peer_sequence);

 private:
  SentPacket& at(std::uint64_t sequence) { return packets_[sequence - first_]; }
  void acknowledge(std::uint64_t sequence, Listener& listener);
  void give_up(std::uint64_t sequence, Listener& listener);
  void judge_overtaken(const AckReport& report, Listener& listener);
  void forget_oldest(Listener& listener);
  void measure_rtt(Duration sample, Instant now);
  void measure_wait(Duration sample);
  Duration timeout() const;

  Ring<SentPacket> packets_;
  std::uint64_t first_ = 0;
  std::uint64_t next_to_overtake_ = 0;  // Those before have been through each test of loss.
  std::uint64_t next_to_time_out_ = 0;
  std::optional<std::uint64_t> newest_acked_;
  std::uint64_t wants_ack_until_ = 0;
  std::optional<Instant> waiting_since_;

  PathStats path_;
  LossMeter loss_;
  // The least of six is seldom raised by jitter, yet shows a queue within a fifth of a second.
  std::array<Duration, 6> recent_rtts_{};
  std::array<Duration, 2> least_rtts_{Duration::max(), Duration::max()};
  Instant period_ends_ = Instant::min();
  // From sending to hearing back, with the time that the peer takes to answer.
  std::optional<Duration> usual_wait_;
  Duration wait_deviation_{};
};

}  // namespace posewire::net
