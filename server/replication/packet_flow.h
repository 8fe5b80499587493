#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "common/net/channel.h"
#include "common/wire/pose_entries.h"

namespace posewire::replication {

// Seals and sends a payload, and returns the size of what went out.
using SendPayload = std::function<std::size_t(ByteView payload)>;

// Remembers which frames each recent packet carried, to turn its acknowledgement into theirs.
class PacketLog {
 public:
  struct Frame {
    wire::Slot slot = 0;
    std::uint32_t delay = 0;  // Ticks before the packet's.
  };
  struct Packet {
    net::Sequence sequence = 0;
    Tick tick = 0;
    std::vector<Frame> frames;
  };

  // Takes the contents of `carried`, and leaves it empty.
  void add(net::Sequence sequence, Tick tick, std::vector<Frame>& carried);
  // Null if it carried no frames or is too old to matter.
  const Packet* find(net::Sequence sequence) const;
  // For packets so much older than one acknowledged that their own word is not coming.
  void forget_before(Tick tick);

 private:
  Packet& at(std::size_t index) { return packets_[(first_ + index) % packets_.size()]; }
  const Packet& at(std::size_t index) const { return packets_[(first_ + index) % packets_.size()]; }

  std::vector<Packet> packets_;  // A ring whose entries keep their capacity.
  std::size_t first_ = 0;
  std::size_t count_ = 0;
};

// Fills one tick's packets for one viewer, and never sends more than its allowance.
class PacketFlow {
 public:
  PacketFlow(net::Channel& channel, PacketLog& log, const SendPayload& send, Instant now, Tick tick,
             std::size_t allowance);

  // Sends up to `share` bytes of a reliable stream.
  void add_stream(net::Stream stream, std::size_t share);
  // False if the allowance has no room for it. Call note_frame() after each that is added.
  bool add_entry(const wire::PoseEntry& entry);
  void note_frame(wire::Slot slot, Tick frame_tick);

  // About how many bytes of entries there is room for.
  std::size_t room_for_entries() const;

  // With `heartbeat`, a tick with nothing to say still sends a packet, which carries the time.
  void finish(bool heartbeat);
  std::size_t spent() const { return spent_; }
  std::size_t spent_on_poses() const { return spent_on_poses_; }
  std::size_t spent_on_assets() const { return spent_on_assets_; }

 private:
  struct OpenPacket;

  bool open();
  void close();

  net::Channel* channel_;
  PacketLog* log_;
  const SendPayload* send_;
  Instant now_;
  Tick tick_;
  std::size_t allowance_;
  std::size_t spent_ = 0;
  std::size_t spent_on_poses_ = 0;
  std::size_t spent_on_assets_ = 0;

  OpenPacket* open_ = nullptr;
  std::size_t limit_ = 0;  // 0 when none is open.
  bool has_records_ = false;
  bool has_assets_ = false;
};

}  // namespace posewire::replication
