#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "common/net/channel/channel.h"
#include "common/protocol/pose_entries.h"
#include "server/replication/delivery/packet_log.h"

namespace posewire::replication {

// Seals and sends a payload, and returns the size of what went out.
using SendPayload = std::function<std::size_t(ByteView payload)>;

// Fills one tick's packets for one viewer, and never sends more than its allowance.
class PacketFlow {
 public:
  PacketFlow(net::Channel& channel, PacketLog& log, const SendPayload& send, Instant now, Tick tick,
             std::size_t allowance);

  // Sends up to `share` bytes of a reliable stream.
  void add_stream(net::Stream stream, std::size_t share);
  // False if the allowance has no room for it. Call note_frame() after each that is added.
  bool add_entry(const wire::PoseEntry& entry);
  void note_frame(wire::Slot slot, Tick frame_tick) { log_->add_frame(slot, tick_ - frame_tick); }

  // About how many bytes of entries there is room for.
  std::size_t room_for_entries() const;

  // With `heartbeat`, a tick with nothing to say still sends a packet, which carries the time.
  void finish(bool heartbeat);
  std::size_t spent() const { return spent_; }
  std::size_t spent_on_poses() const { return spent_on_poses_; }
  std::size_t spent_on_assets() const { return spent_on_assets_; }

 private:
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

  // The open packet.
  std::size_t limit_ = 0;  // 0 when none is open.
  bool has_records_ = false;
  bool has_assets_ = false;
};

}  // namespace posewire::replication
