#include "server/host/room_host.h"

#include <algorithm>
#include <limits>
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

std::pair<std::string_view, std::uint32_t> name_key(const replication::Viewer& viewer) {
  return {viewer.sender().name, viewer.sender().origin.viewer};
}

}  // namespace

RoomHost::RoomHost(Setup setup, Connections& connections)
    : room_(std::move(setup.options), setup.first_tick, setup.extra_history),
      connections_(&connections),
      batches_(std::move(setup.background)),
      pool_(!setup.parallel_for.run && room_.options().threads > 1
                ? std::make_unique<WorkerPool>(room_.options().threads)
                : nullptr),
      parallel_for_(pool_ ? pool_->parallel_for() : std::move(setup.parallel_for)),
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
      replication::Viewer::Setup{last_viewer_, std::move(name), role, abilities_, send, connection},
      options);
  if (full) {
    const Error reason = make_error(ErrorCode::kLimit, "the room is at its limit of {} viewers",
                                    options.max_viewers);
    viewer->send_goodbye(reason, now);
    return connections_->close(connection, reason);
  }
  by_name_.emplace(name_key(*viewer), connection);
  room_.viewer_joined(std::string(viewer->sender().name));
  feed_.note(viewer_event(EventKind::kViewerJoined, viewer->sender(), room_.time()));
  guests_.emplace(connection, Guest{std::move(viewer), now, GuestLimits(options)});
}

void RoomHost::count(const BatchResult& result) {
  for (const Outcome& outcome : result.outcomes) {
    ++(outcome.refusal ? counters_.refusals.at(static_cast<std::size_t>(outcome.refusal->code))
                       : counters_.commands_applied);
  }
}

void RoomHost::disconnected(net::ConnectionId connection) {
  const auto found = guests_.find(connection);
  if (found == guests_.end()) return;
  const replication::Viewer& viewer = *found->second.viewer;
  left_.emplace_back(viewer.sender().name);
  feed_.note(viewer_event(EventKind::kViewerLeft, viewer.sender(), room_.time()));
  by_name_.erase(name_key(viewer));
  batches_.hurry(viewer.sender().origin.viewer);
  departed_.push_back(std::move(found->second.viewer));
  guests_.erase(found);
}

// Freeing a viewer and its streams is most of what its leaving costs, so when a match ends that is
// spread over several ticks. No more wait than the room has seats.
void RoomHost::free_departed() {
  constexpr std::size_t kMostInATick = 32;  // Under a millisecond's work.
  const std::size_t kept = departed_.size() - std::min(departed_.size(), kMostInATick);
  departed_.resize(std::min<std::size_t>(kept, room_.options().max_viewers));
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

bool RoomHost::close_kicked(Instant now) {
  const std::vector<Kick> kicks = room_.take_kicks();
  for (const auto& [name, reason] : kicks) {
    const Error told{ErrorCode::kForbidden, reason.empty() ? "kicked" : "kicked: " + reason};
    while (const replication::Viewer* viewer = find_viewer(name))
      close(by_name_.at(name_key(*viewer)), told, now);
  }
  return !kicks.empty();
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
  counters_.sent += replicator_.send_tick(
      room_.state(), viewers_, now, parallel_for_,
      [this](std::span<const net::ConnectionId> served) { connections_->flush(served); });
}

void RoomHost::tick(Instant now, const std::function<void(const room::Room&)>& observe) {
  for (auto next = guests_.begin(); next != guests_.end();) {
    auto& [connection, guest] = *next++;
    guest.live_poses.forget_silent(now);
    Status status = guest.limits.status() ? guest.viewer->status() : guest.limits.status();
    if (status && !guest.viewer->agreement() && now - guest.connected_at > kTimeToGreet) {
      status = make_error(ErrorCode::kUnavailable, "the client never said hello");
    }
    if (!status) close(connection, status.error(), now);
  }
  room_.set_tells_whole_tracks(std::ranges::any_of(guests_, [](const auto& entry) {
    const std::optional<wire::Agreement>& agreed = entry.second.viewer->agreement();
    return agreed && !agreed->has(wire::kControls);
  }));
  batches_.apply_due(room_);
  if (close_kicked(now)) batches_.apply_due(room_);
  // Only now, so that a viewer's last commands cannot undo what its leaving does.
  for (const std::string& name : left_) {
    if (find_viewer(name) == nullptr) room_.viewer_left(name);
  }
  left_.clear();
  free_departed();
  room_.finish_tick(parallel_for_);
  batches_.answer(room_.batch_log(), [this](const Command& command) { return answer(command); });
  send_feed();
  for (auto& [connection, guest] : guests_) answer_queries(guest, now);
  send_to_viewers(now);
  if (observe) observe(room_);
  room_.open_next_tick();
}

Result<room::View> RoomHost::view_of(std::string_view viewer, bool by_display) const {
  if (viewer.empty()) return room::View();
  const replication::Viewer* found = find_viewer(viewer);
  if (found == nullptr)
    return make_error(ErrorCode::kNotFound, "viewer {} is not connected", quote(viewer));
  return room::View([found, by_display](room::CharacterId character, RoomTime time) {
    return found->interest().drawing_of(character, time, by_display);
  });
}

Outcome RoomHost::raycast(const Raycast& ray) {
  if (const Status valid = check_command(ray); !valid) return {located("raycast", valid.error())};
  const Result<room::View> view = view_of(ray.viewer, ray.drawn_at.has_value());
  if (!view) return {located("raycast", view.error())};
  return {.hit = room_.raycast(ray, *view)};
}

Outcome RoomHost::sweep(const Sweep& sweep) {
  if (const Status valid = check_command(sweep); !valid) return {located("sweep", valid.error())};
  const Result<room::View> view = view_of(sweep.viewer, true);
  if (!view) return {located("sweep", view.error())};
  Result<std::vector<Strike>> strikes = room_.sweep(sweep, *view);
  if (!strikes) return {located("sweep", strikes.error())};
  return {.strikes = *std::move(strikes)};
}

std::optional<Outcome> RoomHost::answer(const Command& command) {
  if (const auto* ray = std::get_if<Raycast>(&command)) return raycast(*ray);
  if (const auto* swing = std::get_if<Sweep>(&command)) return sweep(*swing);
  return std::nullopt;
}

void RoomHost::for_each_viewer(const std::function<void(const replication::Viewer&)>& visit) const {
  for (const auto& [connection, guest] : guests_) visit(*guest.viewer);
}

const replication::Viewer* RoomHost::find_viewer(std::string_view name) const {
  auto entry = by_name_.upper_bound({name, std::numeric_limits<std::uint32_t>::max()});
  if (entry == by_name_.begin() || (--entry)->first.first != name) return nullptr;
  return guests_.at(entry->second).viewer.get();
}

}  // namespace posewire::host
