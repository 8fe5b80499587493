#pragma once

#include <posewire/commands.h>
#include <posewire/room_options.h>

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "common/net/secure/gate.h"
#include "server/host/batches.h"
#include "server/host/feed.h"
#include "server/host/guest_limits.h"
#include "server/host/live_pose_decoder.h"
#include "server/host/snapshot_taker.h"
#include "server/host/worker_pool.h"
#include "server/replication/replicator.h"
#include "server/room/room.h"

namespace posewire::host {

// How a host reaches its viewers. Neither call may call back into the host.
class Connections {
 public:
  virtual ~Connections() = default;

  // Seals a payload, and sends it by the next flush() or close() of its connection. Returns the
  // bytes that go out. A host with threads calls both for several connections at once.
  virtual std::size_t send(net::ConnectionId connection, ByteView payload, Instant now) = 0;
  virtual void flush(std::span<const net::ConnectionId> /*connections*/) {}
  // The host has finished with a connection, and has told the viewer why.
  virtual void close(net::ConnectionId connection, const Error& reason) = 0;
};

// Totals since a host began.
struct HostCounters {
  replication::ViewerTraffic sent;
  std::uint64_t payloads_dropped = 0;  // As malformed or repeated.
  std::uint64_t commands_applied = 0;
  std::array<std::uint64_t, 8> refusals{};  // Of commands and live poses, by ErrorCode.
};

// A room and its viewers, above the secure layer. It has no sockets or clock: the daemon,
// an embedding game and the simulator all drive it the same way, from one thread at a time.
class RoomHost {
 public:
  struct Setup {
    RoomOptions options;  // They must pass room::check().
    Tick first_tick = 0;
    Duration extra_history{0};       // See room::Room.
    Background background;           // For reading the files of submitted loads.
    room::ParallelFor parallel_for;  // Without it, it starts those that `options` asks for.
    wire::Abilities abilities;
  };

  // `connections` must outlive the host.
  RoomHost(Setup setup, Connections& connections);

  // Commands applied to it directly act on the next tick.
  room::Room& room() { return room_; }
  const room::Room& room() const { return room_; }

  const room::ParallelFor& parallel_for() const { return parallel_for_; }

  bool is_full() const { return guests_.size() >= room_.options().max_viewers; }
  void connect(net::ConnectionId connection, std::string name, Role role, Instant now);
  void receive(net::ConnectionId connection, ByteView payload, Instant now);
  // For a connection that ended by itself. These ignore one that is unknown.
  void disconnected(net::ConnectionId connection);
  void close(net::ConnectionId connection, const Error& reason, Instant now);
  void close_all(const Error& reason, Instant now);

  // A controller's batch from elsewhere than a viewer, such as HTTP. `done` is called from tick().
  void submit(Batch batch, std::function<void(const BatchResult&)> done);

  // Applies what is due, finishes the tick and sends it. `observe` sees the room before the next
  // tick is opened.
  void tick(Instant now, const std::function<void(const room::Room&)>& observe = nullptr);

  // Against the ticks that are finished.
  Outcome raycast(const Raycast& ray);
  Outcome sweep(const Sweep& sweep);
  std::optional<Outcome> answer(const Command& command);  // Nothing unless it is one of those two.
  // With no name, the truth. `by_display` takes times as Client::time(), not Character::time().
  Result<room::View> view_of(std::string_view viewer, bool by_display) const;
  Status snapshot(std::string_view character, const Rewind& rewind, Snapshot& out) {
    return snapshots_.take(*this, character, rewind, out);
  }
  // Those of the room's that fit a rig, in the order of their files.
  Result<std::vector<ClipListing>> clips_for(std::string_view rig) const;

  // It has the characters' events while a controller follows it, or the host's driver does.
  const Feed& feed() const { return feed_; }
  void want_feed(bool wanted) { wants_feed_ = wanted; }

  const HostCounters& counters() const { return counters_; }
  std::size_t viewer_count() const { return guests_.size(); }
  void for_each_viewer(const std::function<void(const replication::Viewer&)>& visit) const;
  // The newest connection under a name, or null.
  const replication::Viewer* find_viewer(std::string_view name) const;

 private:
  struct Guest {
    std::unique_ptr<replication::Viewer> viewer;
    Instant connected_at;
    GuestLimits limits;
    LivePoseDecoder live_poses;
    std::uint64_t command_records = 0;  // Requests and records of inputs, so far.
    std::uint64_t last_input = 0;       // The id of the newest that has been taken.
    bool follows_feed = false;
    Instant next_answer = Instant::min();
  };

  // In room_host_intake.cpp.
  void take_records(net::ConnectionId connection, Guest& guest, Instant now);
  void take_unreliable(net::ConnectionId connection, Guest& guest, ByteView bytes, Instant now);
  // These two return whether the rate limits let any command through.
  bool take_request(net::ConnectionId connection, Guest& guest, wire::Request request, Instant now);
  bool take_inputs(net::ConnectionId connection, Guest& guest, ByteView bytes, Instant now);
  void take_live_poses(Guest& guest, ByteView bytes, Instant now);
  Status take_live_pose(Guest& guest, RoomTime stamp, const wire::PoseEntry& entry, Instant now);
  void reply(net::ConnectionId connection, const BatchResult& result, wire::Reply reply,
             Instant asked_at);

  // In room_host_queries.cpp.
  void send_feed();
  void answer_queries(Guest& guest, Instant now);
  Answer answer(const Guest& guest, const wire::Query& query);
  void set_feed(Guest& guest, bool follows);

  bool close_kicked(Instant now);  // Returns whether there were any.
  void free_departed();
  void count(const BatchResult& result);
  void send_to_viewers(Instant now);

  room::Room room_;
  Connections* connections_;
  Batches batches_;
  std::unique_ptr<WorkerPool> pool_;
  room::ParallelFor parallel_for_;
  wire::Abilities abilities_;
  replication::Replicator replicator_;
  std::map<net::ConnectionId, Guest> guests_;  // After the replicator, to which they point.
  std::vector<std::string> left_;              // Since the last tick.
  std::vector<std::unique_ptr<replication::Viewer>> departed_;  // Not yet freed.
  // The viewers' names, with their own numbers so that the newest is last.
  std::map<std::pair<std::string_view, std::uint32_t>, net::ConnectionId> by_name_;
  std::vector<replication::Viewer*> viewers_;
  std::uint32_t last_viewer_ = 0;
  HostCounters counters_;
  Feed feed_;
  bool wants_feed_ = false;
  SnapshotTaker snapshots_;

  // Kept from one live pose to the next.
  std::shared_ptr<const codec::Lattice> live_lattice_;
  anim::Pose live_pose_;
};

}  // namespace posewire::host
