#pragma once

#include <posewire/result.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/net/channel/channel.h"
#include "common/net/channel/send_budget.h"
#include "server/replication/delivery/outbox.h"
#include "server/replication/delivery/packet_flow.h"
#include "server/replication/delivery/pose_scheduler.h"
#include "server/replication/interest/sight.h"

namespace posewire::replication {

// What was sent to viewers. Bytes are of whole datagrams.
struct ViewerTraffic {
  std::uint64_t bytes = 0;
  std::uint64_t pose_bytes = 0;
  std::uint64_t asset_bytes = 0;
  std::uint64_t frames = 0;

  ViewerTraffic& operator+=(const ViewerTraffic& more) {
    bytes += more.bytes;
    pose_bytes += more.pose_bytes;
    asset_bytes += more.asset_bytes;
    frames += more.frames;
    return *this;
  }
};

// The server's end of one connection: it takes payloads in, and turns each tick into payloads out.
class Viewer {
 public:
  // `id` is not 0, and differs from that of every other viewer in the room.
  Viewer(std::uint32_t id, std::string name, Role role, const RoomOptions& options);
  Viewer(const Viewer&) = delete;
  Viewer& operator=(const Viewer&) = delete;

  const room::Sender& sender() const { return sender_; }
  const Sight& sight() const { return sight_; }
  const net::Channel& channel() const { return channel_; }
  const ViewerTraffic& traffic() const { return traffic_; }
  bool has_greeted() const { return greeted_; }
  // An error once the connection must be closed.
  Status status() const;

  // Returns the payload's live poses, or nothing if it was dropped as malformed or repeated.
  std::optional<ByteView> receive(ByteView payload, Instant now);
  // The next request to have arrived whole, with the data of its loads. Other records are acted on
  // along the way.
  std::optional<wire::Request> next_request(const room::Room& room);
  // Goes out behind the changes of the tick being finished, so that it speaks for them too.
  void reply(wire::Reply reply) { replies_.push_back(std::move(reply)); }

  ViewerTraffic send_tick(const room::Room& room, Feeds& feeds, Instant now,
                          const SendPayload& send);
  // Nothing will be sent again, so this goes several times.
  void send_goodbye(const Error& reason, Instant now, const SendPayload& send);

 private:
  void greet(const wire::Hello& hello, const room::Room& room);
  void prefer(wire::Preferences preferences, const room::Room& room);
  void act_on(wire::ClientRecord record, const room::Room& room);
  bool collect_uploads();
  ViewerTraffic send_packets(Tick tick, Duration interval, Instant now, const SendPayload& send);

  std::string name_;
  room::Sender sender_;
  net::Channel channel_;
  net::SendBudget budget_;
  Outbox outbox_;
  Sight sight_;
  PacketLog log_;
  PoseScheduler scheduler_;

  bool greeted_ = false;
  Status status_;
  std::optional<wire::Request> arriving_;
  std::vector<wire::Reply> replies_;
  std::size_t asset_credit_ = 0;
  Instant last_sent_;
  ViewerTraffic traffic_;
};

}  // namespace posewire::replication
