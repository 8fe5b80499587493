#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>

#include "common/net/channel/channel.h"
#include "common/net/channel/parity.h"
#include "common/protocol/pose_entries.h"
#include "server/replication/delivery/packet_log.h"

namespace posewire::replication {

// Seals and sends a payload, and returns the size of what went out.
using SendPayload = std::function<std::size_t(ByteView payload, Instant now)>;

// Fills one viewer's packets, and in each tick sends no more than its allowance.
class PacketFlow {
 public:
  // `channel` and `log` must outlive it.
  PacketFlow(net::Channel& channel, PacketLog& log, SendPayload send)
      : channel_(&channel), log_(&log), send_(std::move(send)) {}

  void set_format(wire::EntryFormat format) { entries_ = wire::EntryWriter(format); }

  // Each tick goes from here to finish(). With `protects`, packets of poses are given parity.
  void begin(Instant now, Tick tick, std::size_t allowance, bool protects = false);
  Instant now() const { return now_; }
  std::size_t allowance() const { return allowance_; }

  // Sends up to `share` bytes of a reliable stream.
  void add_stream(net::Stream stream, std::size_t share);
  // About how many bytes of entries this tick has.
  void expect_entries(std::size_t bytes);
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

  // Sends a last word outside any tick. Nothing will be sent again, so it goes several times.
  void send_goodbye(const Error& reason, Instant now);

 private:
  bool open();
  void close();
  void close_full(std::size_t next_entry);
  void send_parity_if_due(bool ends_tick);

  net::Channel* channel_;
  PacketLog* log_;
  SendPayload send_;
  Instant now_;
  Tick tick_ = 0;
  std::size_t allowance_ = 0;
  std::size_t spent_ = 0;
  std::size_t spent_on_poses_ = 0;
  std::size_t spent_on_assets_ = 0;

  // Each is 0 if there is none in this tick: the size of the last full packets, and the size that
  // would share its entries out evenly.
  std::size_t segment_ = 0;
  std::size_t even_share_ = 0;

  bool protects_ = false;
  net::ParityWriter parity_;
  Tick group_began_ = 0;

  // The open packet.
  std::size_t limit_ = 0;  // 0 when none is open.
  bool has_records_ = false;
  bool has_assets_ = false;
  wire::EntryWriter entries_;
};

}  // namespace posewire::replication
