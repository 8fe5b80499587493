#pragma once

#include <posewire/result.h>

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "common/net/channel/channel.h"
#include "common/net/secure/gate.h"
#include "common/protocol/negotiation.h"
#include "common/protocol/queries.h"
#include "server/replication/delivery/outbox.h"
#include "server/replication/delivery/packer.h"
#include "server/replication/interest/interest_set.h"

namespace posewire::replication {

// The server's end of one connection: it takes payloads in, and turns each tick into payloads out.
class Viewer {
 public:
  struct Setup {
    std::uint32_t id = 0;  // Not 0, and not that of another viewer in the room.
    std::string name;
    Role role = Role::kViewer;
    wire::Abilities abilities;  // The server's.
    SendPayload send;
    net::ConnectionId connection = 0;
  };

  // `options` must outlive it.
  Viewer(Setup setup, const RoomOptions& options);
  Viewer(const Viewer&) = delete;
  Viewer& operator=(const Viewer&) = delete;

  const room::Sender& sender() const { return sender_; }
  net::ConnectionId connection() const { return connection_; }
  const InterestSet& interest() const { return interest_; }
  const net::Channel& channel() const { return channel_; }
  const ViewerTraffic& traffic() const { return traffic_; }
  // Nothing until it has said hello.
  const std::optional<wire::Agreement>& agreement() const { return agreement_; }
  bool is_newcomer() const { return is_newcomer_; }  // It has had no tick yet.
  // An error once the connection must be closed.
  Status status() const;

  // Returns the payload's unreliable field, or nothing if it was dropped as malformed or repeated.
  std::optional<ByteView> receive(ByteView payload, Instant now);
  // The next request to have arrived whole, with the data of its loads, or record of inputs. Other
  // records are acted on along the way.
  using Commands = std::variant<wire::Request, wire::InputRecord>;
  std::optional<Commands> next_commands(const room::Catalog& catalog);
  // How many bytes of records it has read since the last call.
  std::size_t take_bytes_read() { return std::exchange(bytes_read_, 0); }
  // Goes out behind the changes of the tick being finished, so that it speaks for them too.
  void reply(wire::Reply reply) { replies_.push_back(std::move(reply)); }

  // Those that it has asked and that wait for an answer.
  std::deque<wire::Query>& queries() { return queries_; }
  // For an answer or the feed. It goes out with the next tick that is sent.
  void tell(const wire::ServerRecord& record) { outbox_.send(record); }
  std::size_t backlog() const { return outbox_.backlog(); }

  // Its part in the phases of a tick (see Replicator), once it has said hello.
  void plan(const ReplicatedRoom& room, Instant now, InterestScratch& scratch);
  void request(ReplicatedRoom& room);
  ViewerTraffic pack(Tick tick);

  void send_goodbye(const Error& reason, Instant now) { packer_.send_goodbye(reason, now); }

 private:
  void greet(const wire::Hello& hello);
  void prefer(wire::Preferences preferences);
  Status take_query(ByteView bytes);
  void act_on(wire::ClientRecord record, const room::Catalog& catalog);
  bool collect_uploads();

  const RoomOptions* options_;
  net::ConnectionId connection_;
  wire::Abilities abilities_;
  std::string name_;
  room::Sender sender_;
  net::Channel channel_;
  Outbox outbox_;
  InterestSet interest_;
  PacketLog log_;
  Packer packer_;

  std::optional<wire::Agreement> agreement_;
  Status status_;
  bool is_newcomer_ = true;
  bool sends_ = false;  // In this tick. It does not once its queue has overflowed.
  std::optional<Commands> arriving_;
  std::size_t bytes_read_ = 0;
  std::vector<wire::Reply> replies_;
  std::deque<wire::Query> queries_;
  ViewerTraffic traffic_;
};

}  // namespace posewire::replication
