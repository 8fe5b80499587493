#pragma once

#include <posewire/result.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "common/base/bytes.h"
#include "common/base/limits.h"
#include "common/base/time.h"
#include "common/net/channel/path_stats.h"
#include "common/net/socket/datagram.h"

namespace posewire::net {

// Two reliable, ordered streams of messages. Neither ever waits for the other.
enum class Stream : std::uint8_t {
  kRecords,  // Small and urgent.
  kAssets,   // Bulk.
};

// A packet's number. Each direction counts from 0, and never wraps.
using Sequence = std::uint64_t;

struct ChannelOptions {
  std::size_t record_bytes = std::size_t{1} << 20;  // The largest message, sent or received.
  std::size_t asset_bytes = limits::kFileBytes;
  std::size_t record_queue_bytes = std::size_t{4} << 20;  // The most that may be unacknowledged.
  std::size_t asset_queue_bytes = 2 * limits::kFileBytes;
};

// Offsets into an outgoing stream, with acked <= sent <= queued. Note `queued` after queueing a
// message: it has been delivered once `acked` gets there.
struct StreamProgress {
  std::uint64_t queued = 0;
  std::uint64_t sent = 0;   // Everything before it has gone out at least once.
  std::uint64_t acked = 0;  // Everything before it has arrived.
};

// Bytes are of payload, without the secure layer's.
struct ChannelStats {
  PathStats path;
  float incoming_loss = 0;
  std::uint64_t bytes_sent = 0;
  std::uint64_t bytes_received = 0;
  std::uint64_t asset_bytes_sent = 0;  // With resends, framing, and all of an asset-only packet.
  std::uint64_t malformed = 0;         // Payloads dropped as invalid,
  std::uint64_t duplicates = 0;        // as seen before or too old to tell,
  std::uint64_t overflowed = 0;        // and for want of room, which the peer takes for a loss.
};

// Acknowledgements, reliable messages and unreliable poses, over payloads that may be lost,
// repeated or reordered. Both ends run the same class.
//
// A packet is never sent twice. Each has a new sequence number, and the sender remembers which
// ranges of the streams it carried. When it is lost, those ranges go out again in later packets,
// and its poses are forgotten. The caller decides how each packet is shared out. Each tick:
//
//   lost = channel.update(now);
//   channel.begin_packet(now, tick, limit);
//   channel.add_records(n);
//   channel.add_poses(at most channel.room() bytes);
//   channel.add_assets(n);
//   session.send(channel.finish_packet().payload, now, sink);
class Channel {
 public:
  static constexpr std::size_t kMinPacketBytes = 48;  // Room for any header.
  static constexpr Tick kMaxTick = Tick{1} << 48;     // Of either sign.

  struct Outgoing {
    ByteView payload;  // Valid until the next begin_packet.
    Sequence sequence = 0;
    std::size_t asset_bytes = 0;  // What it added to asset_bytes_sent.
  };

  // The views are valid until the next accept or update.
  struct Incoming {
    Sequence sequence = 0;
    bool reordered = false;  // A packet sent after it arrived before it.
    std::optional<Tick> tick;
    ByteView poses;
    ByteView parity;
    // What became of our own packets, in rising order. Loss is a judgement: a packet reported lost
    // is reported again, as acked, if it turns out to have arrived.
    std::span<const Sequence> acked;
    std::span<const Sequence> lost;
  };

  explicit Channel(const ChannelOptions& options = {});
  Channel(Channel&&) noexcept;
  Channel& operator=(Channel&&) noexcept;
  ~Channel();

  // Queues a message, or fails with kLimit if it is too large or the queue is full. The first form
  // copies it; the second holds on to it until it is acknowledged.
  Status send(Stream stream, ByteView message);
  Status send(Stream stream, std::shared_ptr<const Bytes> message);

  std::size_t queued_bytes(Stream stream) const;  // Not yet acknowledged.
  StreamProgress progress(Stream stream) const;

  // The next whole message, valid until the next accept, or receive on the same stream.
  std::optional<ByteView> receive(Stream stream);

  // Sets the largest message that the peer may send. 0 allows it nothing at all.
  void set_receive_limit(Stream stream, std::size_t bytes);

  // An error once the peer has broken a stream, as by passing that limit. Close the connection.
  const Status& health() const;

  // Runs the timers: call it every tick, before has_data and begin_packet. Returns the packets
  // newly judged lost, valid until the next accept or update.
  std::span<const Sequence> update(Instant now);

  bool has_data(Stream stream) const;  // Whether add_records or add_assets would add anything.
  bool ack_owed() const;  // Records, poses or assets have arrived since the last packet was begun.

  // The largest payload that the path is taken to carry; and that which the next may be, as a
  // probe.
  std::size_t path_mtu() const;
  std::size_t largest_packet(Instant now) const;

  // Starts a payload of at most `limit` bytes, clamped from kMinPacketBytes to largest_packet().
  // Each add_ may follow once, in any order. Every packet begun must be finished and sent.
  void begin_packet(Instant now, std::optional<Tick> tick, std::size_t limit = kMaxPayloadBytes);

  // Spend at most `limit` bytes of the packet, lost data first, and return how many they did.
  std::size_t add_records(std::size_t limit = kMaxPayloadBytes);
  std::size_t add_assets(std::size_t limit = kMaxPayloadBytes);

  // The most that add_poses would take now. It refuses more, and adds nothing.
  std::size_t room() const;
  bool add_poses(ByteView poses);

  bool add_parity(ByteView parity);  // Likewise.
  Outgoing finish_packet();
  Sequence next_sequence() const;  // That of the packet that is begun, or will be next.

  // Takes in a payload from the peer, or drops it whole, counts why, and returns nothing.
  std::optional<Incoming> accept(ByteView payload, Instant now);

  // The newest tick T such that every record that the peer had queued when it finished a packet
  // stamped T has arrived. So queue a tick's records before its first packet, and drain receive()
  // before acting on this.
  std::optional<Tick> complete_through() const;

  const PathStats& path() const;
  ChannelStats stats() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace posewire::net
