#include "server/daemon/rooms/room_loop.h"

#include <algorithm>
#include <utility>

#include "server/daemon/admin/metrics.h"
#include "server/daemon/rooms/job_pool.h"

namespace posewire::daemon {
namespace {

using Clock = Instant::clock;

// At a low tick rate, queues are also emptied between ticks.
constexpr Duration kLongestQueueing = std::chrono::milliseconds(50);

}  // namespace

RoomLoop::RoomLoop(std::string name, const RoomOptions& options, const Packs& packs,
                   RoomServices services, RoomRecording& recording)
    : name_(std::move(name)),
      services_(services),
      recording_(&recording),
      host_({.options = options, .background = services_.loaders->make_queue()}, *this),
      schedule_(host_.room().rate(), {}) {
  load(packs);
  received_at_ = ticked_at_ = on_time_at_ = occupied_at_ = Clock::now();
  schedule_ = host::TickSchedule(host_.room().rate(), ticked_at_);
}

RoomLoop::~RoomLoop() {
  for (const auto& [id, link] : connections_) link.connection->close();
  end_streams({ErrorCode::kUnavailable, "the room failed"});
}

void RoomLoop::admit(const std::shared_ptr<Connection>& connection) {
  const net::Identity& identity = connection->identity();
  services_.log->limited(LogLevel::kInfo, "viewer joined",
                         {{"room", name_},
                          {"viewer", identity.name},
                          {"role", host::role_name(identity.role)},
                          {"address", connection->peer().to_string()}});
  if (!outlet_) outlet_.emplace(connection->socket());
  connections_.emplace(connection->id(), Link{connection});
  host_.connect(connection->id(), identity.name, identity.role, Clock::now());
}

void RoomLoop::load(const Packs& packs) {
  room::Room& room = host_.room();
  for (const auto& pack : packs) {
    if (room.catalog().has_file(*pack)) continue;
    // What a controller loaded into this room outranks a file of the same name.
    const auto& packs_there = room.catalog().packs();
    const auto known = packs_there.find(pack->bundle.name);
    if (known != packs_there.end() && known->second.saved) continue;
    if (const Status loaded = room.load(pack); !loaded) {
      services_.metrics->add(Count::kAssetReloadFailures);
      services_.log->limited(
          LogLevel::kWarning, "room keeps its old asset",
          {{"room", name_}, {"asset", pack->bundle.name}, {"reason", loaded.error().message}});
    }
  }
}

void RoomLoop::feed(const std::shared_ptr<EventStream>& stream) {
  services_.log->limited(LogLevel::kInfo, "event stream opened", {{"room", name_}});
  streams_.push_back(stream);
  host_.want_feed(true);
}

void RoomLoop::feed_streams() {
  std::erase_if(streams_, [](const auto& stream) { return stream.expired(); });
  host_.want_feed(!streams_.empty());
  if (streams_.empty() || host_.feed().events().empty()) return;
  const auto events = std::make_shared<state::EventBuffer>();
  for (const Event& event : host_.feed().events()) events->add(event);
  for (const auto& weak : streams_) {
    if (const auto stream = weak.lock()) stream->push(events);
  }
}

void RoomLoop::end_streams(const Error& reason) {
  for (const auto& weak : std::exchange(streams_, {})) {
    if (const auto stream = weak.lock()) stream->end(reason);
  }
}

void RoomLoop::close_all(const Error& reason) {
  end_streams(reason);
  host_.close_all(reason, Clock::now());
}

Instant RoomLoop::next_deadline() const {
  return std::min(schedule_.due(host_.room().tick()), received_at_ + kLongestQueueing);
}

void RoomLoop::advance() {
  const Instant began = Clock::now();
  if (began < next_deadline()) return;
  receive();
  const bool due = began >= schedule_.due(host_.room().tick());
  if (due) tick();
  work_ += Clock::now() - began;
  if (due) services_.metrics->observe_tick(std::exchange(work_, {}));
}

void RoomLoop::receive() {
  received_at_ = Clock::now();
  listed_.clear();
  for (const auto& [id, link] : connections_) listed_.push_back(link.connection.get());
  host_.parallel_for()(listed_.size(), [this](std::size_t index, std::size_t /*worker*/) {
    listed_[index]->decrypt();
  });
  for (auto next = connections_.begin(); next != connections_.end();) {
    const net::ConnectionId id = next->first;
    (next++)->second.connection->take(inbox_);
    // Dated by arrival, so that round trips leave out the wait in the queue.
    inbox_.for_each(
        [&](Instant arrived, ByteView payload) { host_.receive(id, payload, arrived); });
    if (inbox_.ended) {
      host_.disconnected(id);
      forget(id, net::describe(*inbox_.ended));
    }
  }
}

void RoomLoop::tick() {
  host_.tick(Clock::now(), [this](const room::Room& room) { recording_->capture(room.state()); });
  feed_streams();
  for (const std::string& warning : host_.room().take_new_warnings())
    services_.log->limited(LogLevel::kWarning, "a command was applied with a warning",
                           {{"room", name_}, {"reason", warning}});
  ticked_at_ = Clock::now();
  if (!connections_.empty()) occupied_at_ = ticked_at_;

  const Tick next = host_.room().tick();
  if (ticked_at_ > schedule_.due(next)) {
    services_.metrics->add(Count::kTickOverruns);
  } else {
    on_time_at_ = ticked_at_;
  }
  if (const Tick slipped = schedule_.slip_if_far_behind(next, ticked_at_); slipped > 0) {
    services_.metrics->add(Count::kTicksSlipped, static_cast<std::uint64_t>(slipped));
    services_.log->limited(LogLevel::kWarning, "room fell too far behind to catch up",
                           {{"room", name_}, {"ticks", static_cast<double>(slipped)}});
  }
  publish_counters();
  if (next % host_.room().rate().per_second() == 0) sample_paths();
}

void RoomLoop::publish_counters() {
  Metrics& metrics = *services_.metrics;
  const host::HostCounters& now = host_.counters();
  metrics.add(Count::kPoseBytesSent, now.sent.pose_bytes - published_.sent.pose_bytes);
  metrics.add(Count::kAssetBytesSent, now.sent.asset_bytes - published_.sent.asset_bytes);
  metrics.add(Count::kPosesSent, now.sent.frames - published_.sent.frames);
  metrics.add(Count::kPayloadsDropped, now.payloads_dropped - published_.payloads_dropped);
  metrics.add(Count::kCommandsApplied, now.commands_applied - published_.commands_applied);
  for (std::size_t code = 1; code < now.refusals.size(); ++code) {
    metrics.add_refusals(static_cast<ErrorCode>(code),
                         now.refusals.at(code) - published_.refusals.at(code));
  }
  published_ = now;
}

void RoomLoop::sample_paths() {
  std::map<std::uint32_t, PacketTotals> totals;
  host_.for_each_viewer([&](const replication::Viewer& viewer) {
    const net::PathStats& path = viewer.channel().path();
    const std::uint32_t id = viewer.sender().origin.viewer;
    const PacketTotals before = published_packets_[id];
    services_.metrics->add(Count::kPacketsAcked, path.packets_acked - before.acked);
    services_.metrics->add(Count::kPacketsLost, path.packets_lost - before.lost);
    if (path.rtt_samples > 0) services_.metrics->observe_round_trip(path.rtt);
    totals[id] = {path.packets_acked, path.packets_lost};
  });
  published_packets_ = std::move(totals);
}

RoomSummary RoomLoop::summary() const {
  const room::Room& room = host_.room();
  return {room.tick(), host_.viewer_count(), room.characters().size(), ticked_at_, on_time_at_};
}

std::size_t RoomLoop::send(net::ConnectionId connection, ByteView payload, Instant now) {
  Link& link = connections_.at(connection);
  return link.connection->send(payload, now, outlet_->hold(link.held));
}

void RoomLoop::flush(std::span<const net::ConnectionId> connections) {
  outlet_->flush(connections, [this](net::ConnectionId id) { return &connections_.at(id).held; });
}

void RoomLoop::close(net::ConnectionId connection, const Error& reason) {
  flush({&connection, 1});
  connections_.at(connection).connection->close();
  forget(connection, reason.message);
}

void RoomLoop::forget(net::ConnectionId connection, std::string_view reason) {
  const auto node = connections_.extract(connection);
  services_.log->limited(
      LogLevel::kInfo, "viewer left",
      {{"room", name_}, {"viewer", node.mapped().connection->identity().name}, {"reason", reason}});
}

}  // namespace posewire::daemon
