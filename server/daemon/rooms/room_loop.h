#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "common/net/socket/outlet.h"
#include "server/daemon/rooms/connection.h"
#include "server/daemon/rooms/event_stream.h"
#include "server/daemon/rooms/room_thread.h"
#include "server/host/room_host.h"
#include "server/host/tick_schedule.h"

namespace posewire::daemon {

// What a room's thread does: it feeds the host from its connections, and ticks it on time.
class RoomLoop final : private host::Connections {
 public:
  RoomLoop(std::string name, const RoomOptions& options, const Packs& packs, RoomServices services,
           RoomRecording& recording);
  RoomLoop(const RoomLoop&) = delete;
  RoomLoop& operator=(const RoomLoop&) = delete;
  ~RoomLoop() override;

  host::RoomHost& host() { return host_; }
  void admit(const std::shared_ptr<Connection>& connection);
  void load(const Packs& packs);
  // It is fed from the next tick on, for as long as anyone else holds it.
  void feed(const std::shared_ptr<EventStream>& stream);
  void close_all(const Error& reason);

  // Does what is due, which is at most one tick.
  void advance();
  Instant next_deadline() const;

  RoomSummary summary() const;
  Duration time_empty() const { return ticked_at_ - occupied_at_; }

 private:
  struct Link {
    std::shared_ptr<Connection> connection;
    net::Outlet::Held held;
  };
  struct PacketTotals {
    std::uint64_t acked = 0;
    std::uint64_t lost = 0;
  };

  std::size_t send(net::ConnectionId connection, ByteView payload, Instant now) override;
  void flush(std::span<const net::ConnectionId> connections) override;
  void close(net::ConnectionId connection, const Error& reason) override;

  void receive();
  void tick();
  void forget(net::ConnectionId connection, std::string_view reason);
  void feed_streams();
  void end_streams(const Error& reason);
  void publish_counters();
  void sample_paths();

  std::string name_;
  RoomServices services_;
  RoomRecording* recording_;
  host::RoomHost host_;
  std::map<net::ConnectionId, Link> connections_;
  std::optional<net::Outlet> outlet_;  // To the socket that they all share.
  std::vector<Connection*> listed_;    // Scratch, so that workers can share them out.
  Inbox inbox_;
  std::vector<std::weak_ptr<EventStream>> streams_;

  host::TickSchedule schedule_;
  Instant received_at_;
  Instant ticked_at_;
  Instant on_time_at_;
  Instant occupied_at_;
  Duration work_{};  // Since the last tick.

  host::HostCounters published_;
  std::map<std::uint32_t, PacketTotals> published_packets_;  // By viewer.
};

}  // namespace posewire::daemon
