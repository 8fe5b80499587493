#include "server/host/room_host.h"

#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/commands/check_command.h"
#include "server/content/packs.h"

namespace posewire::host {
namespace {

constexpr Duration kTimeToGreet = std::chrono::seconds(10);

}  // namespace

RoomHost::RoomHost(Setup setup, Connections& connections)
    : room_(std::move(setup.options), setup.first_tick, setup.extra_history),
      connections_(&connections),
      batches_(std::move(setup.background)),
      parallel_for_(std::move(setup.parallel_for)),
      abilities_(setup.abilities),
      replicator_(room_.options()) {
  content::load_built_in_rigs(room_);
}

void RoomHost::connect(net::ConnectionId connection, std::string name, Role role, Instant now) {
  const bool full = is_full();
  const RoomOptions& options = room_.options();
  if (++last_viewer_ == 0) ++last_viewer_;
  auto send = [connections = connections_, connection](ByteView payload, Instant time) {
    return connections->send(connection, payload, time);
  };
  auto viewer = std::make_unique<replication::Viewer>(
      replication::Viewer::Setup{last_viewer_, std::move(name), role, abilities_, send}, options);
  guests_.emplace(connection,
                  Guest{std::move(viewer), now, RateLimit(options.owner_commands_per_second),
                        RateLimit(options.owner_live_poses_per_second)});
  if (full) {
    close(connection,
          make_error(ErrorCode::kLimit, "the room is at its limit of {} viewers",
                     options.max_viewers),
          now);
  }
}

void RoomHost::receive(net::ConnectionId connection, ByteView payload, Instant now) {
  const auto found = guests_.find(connection);
  if (found == guests_.end()) return;
  Guest& guest = found->second;
  const std::optional<ByteView> live_poses = guest.viewer->receive(payload, now);
  if (!live_poses) {
    ++counters_.payloads_dropped;
    return;
  }
  if (!live_poses->empty()) take_live_poses(guest, *live_poses, now);
  while (std::optional<wire::Request> request = guest.viewer->next_request(room_.catalog())) {
    take_request(connection, guest, *std::move(request), now);
  }
}

void RoomHost::count(const BatchResult& result) {
  for (const Outcome& outcome : result.outcomes) {
    ++(outcome.refusal ? counters_.refusals.at(static_cast<std::size_t>(outcome.refusal->code))
                       : counters_.commands_applied);
  }
}

void RoomHost::take_request(net::ConnectionId connection, Guest& guest, wire::Request request,
                            Instant now) {
  const room::Sender& sender = guest.viewer->sender();
  std::vector<Command>& commands = request.batch.commands;
  const std::size_t total = commands.size();
  std::size_t allowed = sender.is_controller() ? total : 0;
  while (allowed < total && guest.commands.take(now)) ++allowed;
  commands.resize(allowed, Despawn());

  // Those past the rate limit are refused in the same reply as the rest.
  auto done = [this, connection, id = request.id, excess = total - allowed](BatchResult result) {
    if (excess > 0) {
      const Error too_fast =
          make_error(ErrorCode::kRateLimited, "over the limit of {:g} commands a second",
                     room_.options().owner_commands_per_second);
      result.outcomes.insert(result.outcomes.end(), excess, Outcome{too_fast});
    }
    count(result);
    if (const auto asker = guests_.find(connection); asker != guests_.end()) {
      asker->second.viewer->reply({id, result.tick, CompactResult(result).notable});
    }
  };
  if (request.fault || allowed == 0) {
    return done(refuse_all(request.batch, request.fault.value_or(Error()), room_.tick()));
  }
  batches_.submit({std::move(request.batch),
                   sender.role,
                   std::string(sender.name),
                   {sender.origin.viewer, request.id},
                   std::move(done)},
                  room_);
}

Status RoomHost::take_live_pose(const replication::Viewer& viewer, RoomTime stamp,
                                const wire::PoseEntry& entry) {
  const replication::Subscription* subscription = viewer.interest().subscriptions().at(entry.slot);
  const room::Character* found =
      subscription != nullptr ? room_.find(subscription->character->info().name()) : nullptr;
  if (found == nullptr || found->id() != subscription->character->id()) {
    return make_error(ErrorCode::kNotFound, "the character is gone");
  }
  const room::CharacterInfo& character = found->info();
  if (entry.baseline_age != 0 || entry.parts != 1 || entry.level != wire::kLivePoseLevel) {
    return invalid("a live pose is malformed");
  }
  live_lattice_ = replicator_.lattices().get(*character.rig_version, entry.level);
  if (!viewer.agreement()->codec->decode(*live_lattice_, entry.bytes, nullptr, live_frame_)) {
    return invalid("a live pose is malformed");
  }
  live_pose_ = character.rig().rest_pose();
  live_lattice_->apply(live_frame_, live_pose_);
  return room_.stream_pose(viewer.sender(), character.name(), stamp, live_pose_,
                           live_lattice_->joints(live_frame_));
}

void RoomHost::take_live_poses(Guest& guest, ByteView bytes, Instant now) {
  wire::EntryReader reader(bytes);
  const RoomTime stamp = reader.read_stamp();
  while (const std::optional<wire::PoseEntry> entry = reader.next()) {
    const bool allowed = guest.viewer->sender().is_controller() || guest.live_poses.take(now);
    const Status taken =
        allowed ? take_live_pose(*guest.viewer, stamp, *entry) : Error{ErrorCode::kRateLimited};
    if (!taken) ++counters_.refusals.at(static_cast<std::size_t>(taken.error().code));
  }
  if (reader.malformed()) ++counters_.payloads_dropped;
}

void RoomHost::disconnected(net::ConnectionId connection) {
  const auto found = guests_.find(connection);
  if (found == guests_.end()) return;
  left_.emplace_back(found->second.viewer->sender().name);
  guests_.erase(found);
}

void RoomHost::close(net::ConnectionId connection, const Error& reason, Instant now) {
  const auto found = guests_.find(connection);
  if (found == guests_.end()) return;
  found->second.viewer->send_goodbye(reason, now);
  connections_->close(connection, reason);
  disconnected(connection);
}

void RoomHost::close_all(const Error& reason, Instant now) {
  while (!guests_.empty()) close(guests_.begin()->first, reason, now);
}

void RoomHost::submit(Batch batch, std::function<void(const BatchResult&)> done) {
  batches_.submit({.batch = std::move(batch),
                   .done =
                       [this, done = std::move(done)](const BatchResult& result) {
                         count(result);
                         done(result);
                       }},
                  room_);
}

void RoomHost::send_to_viewers(Instant now) {
  viewers_.clear();
  for (const auto& [connection, guest] : guests_) viewers_.push_back(guest.viewer.get());
  counters_.sent += replicator_.send_tick(room_.state(), viewers_, now, parallel_for_);
}

void RoomHost::tick(Instant now, const std::function<void(const room::Room&)>& observe) {
  for (auto next = guests_.begin(); next != guests_.end();) {
    const auto& [connection, guest] = *next++;
    Status status = guest.viewer->status();
    if (status && !guest.viewer->agreement() && now - guest.connected_at > kTimeToGreet) {
      status = make_error(ErrorCode::kUnavailable, "the client never said hello");
    }
    if (!status) close(connection, status.error(), now);
  }
  batches_.apply_due(room_);
  // Only now, so that a viewer's last commands cannot undo what its leaving does.
  for (const std::string& name : left_) {
    if (find_viewer(name) == nullptr) room_.viewer_left(name);
  }
  left_.clear();
  room_.finish_tick(parallel_for_);
  batches_.answer([this](const Raycast& ray) { return raycast(ray); });
  send_to_viewers(now);
  if (observe) observe(room_);
  room_.open_next_tick();
}

Outcome RoomHost::raycast(const Raycast& ray) {
  if (const Status valid = check_command(ray); !valid) return {located("raycast", valid.error())};
  if (ray.viewer.empty()) return {.hit = room_.raycast(ray)};
  const replication::Viewer* viewer = find_viewer(ray.viewer);
  if (viewer == nullptr) {
    return {
        make_error(ErrorCode::kNotFound, "raycast: viewer {} is not connected", quote(ray.viewer))};
  }
  return {.hit = room_.raycast(ray, [viewer](room::CharacterId character) {
    return viewer->interest().mode_of(character);
  })};
}

void RoomHost::for_each_viewer(const std::function<void(const replication::Viewer&)>& visit) const {
  for (const auto& [connection, guest] : guests_) visit(*guest.viewer);
}

const replication::Viewer* RoomHost::find_viewer(std::string_view name) const {
  for (const auto& [connection, guest] : std::views::reverse(guests_)) {
    if (guest.viewer->sender().name == name) return guest.viewer.get();
  }
  return nullptr;
}

}  // namespace posewire::host
