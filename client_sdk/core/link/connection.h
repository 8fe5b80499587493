#pragma once

#include <posewire/client.h>

#include <memory>
#include <optional>
#include <vector>

#include "client_sdk/core/assets/asset_store.h"
#include "client_sdk/core/link/command_queue.h"
#include "client_sdk/core/link/inbox.h"
#include "client_sdk/core/link/live_poses.h"
#include "client_sdk/core/link/queries.h"
#include "client_sdk/core/predict/commander.h"
#include "client_sdk/core/replica/replica.h"
#include "common/net/channel/channel.h"
#include "common/net/channel/parity.h"
#include "common/net/channel/send_budget.h"
#include "common/playout/playout_clock.h"
#include "common/protocol/negotiation.h"

namespace posewire::sdk {

// The client's end of one connection, above the secure layer. It has no sockets, clock or threads.
class Connection {
 public:
  struct Setup {
    wire::Preferences preferences;
    Storage* storage = nullptr;  // If there is any, it must outlive the connection.
    wire::Abilities abilities;
    CommandId last_command = 0;  // Ids carry on from an earlier connection's.
    std::uint64_t last_character = 0;
    std::optional<Focus> focus;  // To be set again.
    bool follows_feed = false;
    QueryId last_query = 0;
    state::BindCache::Launch launch;  // Without it, clips are baked on the caller's thread.
  };
  // Seals and sends a payload, and returns the size of what went out.
  using SendPayload = std::function<std::size_t(ByteView payload)>;

  // `inbox` must outlive the connection.
  Connection(const Setup& setup, Inbox& inbox);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  // Each frame: any number of the first, then the other two.
  void receive(ByteView payload, Instant now);
  void advance(Instant now);
  void transmit(Instant now, const SendPayload& send);

  // Every character leaves, and every unanswered command fails. The first reason given is kept.
  void end(const Error& reason);
  const std::optional<Error>& ended() const { return ended_; }
  // What a connection that takes over should start from.
  Setup successor() const;

  const std::optional<wire::Welcome>& welcome() const { return welcome_; }
  const playout::PlayoutClock* clock() const { return clock_ ? &*clock_ : nullptr; }
  const Replica* replica() const { return ended_ ? nullptr : replica_.get(); }
  Tick newest_tick() const { return newest_tick_; }
  // Leaves out what the secure layer knows: bytes, forgeries and the number of connections.
  ClientStats stats() const;

  Commander commander();
  Status stream_pose(std::string_view character, std::span<const JointPose> joints);
  Status set_local_root(std::string_view character, const std::optional<WorldTransform>& root);
  void set_mode(Mode mode);
  Status set_quality(double tolerance, std::uint32_t budget);
  Result<QueryId> ask(wire::Query query);
  Status follow_feed(bool follows);
  // Shows this moment in place of the playout clock's, to be compared with another connection.
  void pin_display(RoomTime time) { pinned_display_ = time; }

 private:
  void take_packet(const net::Channel::Incoming& packet);
  Status read_streams();
  Status take(wire::ServerRecord record);
  Status forgive_unknown(Status taken);
  Status take_welcome(wire::Welcome welcome);
  Status take_leave(const wire::Leave& leave);
  Status take_reply(wire::Reply reply);
  void settle_predictions(std::size_t first_reply, Tick tick);
  bool has_inputs() const { return welcome_ && (welcome_->capabilities & wire::kInputs) != 0; }
  RoomTime stamp_of(Instant now) const { return RoomTime(now - started_.value_or(now)); }
  Result<RemoteCharacter*> in_sight(std::string_view character) const;
  Status check_answers_queries() const;
  void queue_records();
  ByteView due_inputs(Instant now, Duration tick);
  void add_unreliable(ByteView inputs, Instant now);

  Setup setup_;
  Inbox* inbox_;
  net::Channel channel_;
  net::ParityReader parity_;
  net::SendBudget budget_;
  std::vector<wire::ClientRecord> outgoing_;
  AssetStore assets_;
  CommandQueue commands_;
  Queries queries_;
  LivePoses live_poses_;
  Bytes unreliable_;
  CommandId answered_through_ = 0;

  std::optional<wire::Welcome> welcome_;
  wire::EntryFormat entry_format_ = wire::EntryFormat::kPlain;
  std::optional<playout::PlayoutClock> clock_;
  std::optional<RoomTime> pinned_display_;
  std::unique_ptr<Replica> replica_;
  std::optional<Error> ended_;
  Tick newest_tick_ = 0;
  std::optional<Instant> started_;
  Instant advanced_at_;
  Instant last_sent_;
  std::optional<Instant> inputs_sent_;
  double starved_ = 0;
  std::uint64_t packets_rejected_ = 0;
};

}  // namespace posewire::sdk
