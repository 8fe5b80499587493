// What a host does with a viewer's payloads: its requests, inputs and live poses.
#include "common/base/error.h"
#include "server/host/input_commands.h"
#include "server/host/room_host.h"

namespace posewire::host {
namespace {

Submission submission_by(const room::Sender& sender, std::uint64_t first_id) {
  return {.role = sender.role,
          .viewer = std::string(sender.name),
          .origin = {sender.origin.viewer, first_id}};
}

}  // namespace

// Records first, since the inputs beside them are newer.
void RoomHost::receive(net::ConnectionId connection, ByteView payload, Instant now) {
  const auto found = guests_.find(connection);
  if (found == guests_.end() || !found->second.limits.status()) return;
  Guest& guest = found->second;
  const std::optional<ByteView> unreliable = guest.viewer->receive(payload, now);
  if (!unreliable) {
    ++counters_.payloads_dropped;
    return;
  }
  take_records(connection, guest, now);
  if (!unreliable->empty() && guest.viewer->agreement())
    take_unreliable(connection, guest, *unreliable, now);
}

void RoomHost::take_records(net::ConnectionId connection, Guest& guest, Instant now) {
  replication::Viewer& viewer = *guest.viewer;
  while (guest.limits.status()) {
    std::optional<replication::Viewer::Commands> commands = viewer.next_commands(room_.catalog());
    bool taken = false;
    if (commands) {
      auto* request = std::get_if<wire::Request>(&*commands);
      taken = request != nullptr ? take_request(connection, guest, std::move(*request), now)
                                 : take_inputs(connection, guest,
                                               std::get<wire::InputRecord>(*commands).inputs, now);
    }
    if (!viewer.sender().is_controller())
      guest.limits.note_records(viewer.take_bytes_read(), taken, now);
    if (!commands) return;
    ++guest.command_records;
  }
}

void RoomHost::take_unreliable(net::ConnectionId connection, Guest& guest, ByteView bytes,
                               Instant now) {
  const std::optional<wire::OwnerStreams> streams = guest.viewer->agreement()->has(wire::kInputs)
                                                        ? wire::decode_owner_streams(bytes)
                                                        : wire::OwnerStreams{.live_poses = bytes};
  if (!streams) {
    ++counters_.payloads_dropped;
    return;
  }
  if (!streams->inputs.empty()) take_inputs(connection, guest, streams->inputs, now);
  if (!streams->live_poses.empty()) take_live_poses(guest, streams->live_poses, now);
}

void RoomHost::reply(net::ConnectionId connection, const BatchResult& result, wire::Reply reply,
                     Instant asked_at) {
  count(result);
  const auto asker = guests_.find(connection);
  if (asker == guests_.end()) return;
  Guest& guest = asker->second;
  if (!guest.viewer->sender().is_controller()) guest.limits.note_refusals(result, asked_at);
  guest.viewer->reply(std::move(reply));
}

bool RoomHost::take_request(net::ConnectionId connection, Guest& guest, wire::Request request,
                            Instant now) {
  Submission submission = submission_by(guest.viewer->sender(), request.id);
  submission.done = [this, connection, id = request.id, now](const BatchResult& result) {
    reply(connection, result, {id, result.tick, room::CompactResult(result).notable}, now);
  };
  bool any_allowed = false;
  if (submission.role != Role::kController) {
    for (const Command& command : request.batch.commands) {
      const Status allowed = guest.limits.take_command(command, now);
      submission.tickets.push_back({request.id + submission.tickets.size(),
                                    allowed ? std::nullopt : std::optional(allowed.error())});
      any_allowed = any_allowed || allowed;
    }
  }
  if (request.fault) {
    submission.done(refuse_all(request.batch, *request.fault, room_.tick()));
    return false;
  }
  submission.batch = std::move(request.batch);
  batches_.submit(std::move(submission), room_);
  return any_allowed;
}

// Inputs that have overtaken a record will come again, and those that it has overtaken came with
// it.
bool RoomHost::take_inputs(net::ConnectionId connection, Guest& guest, ByteView bytes,
                           Instant now) {
  std::optional<wire::Inputs> inputs = wire::decode_inputs(bytes);
  if (!inputs) ++counters_.payloads_dropped;
  if (!inputs || inputs->records_before != guest.command_records) return false;
  std::erase_if(inputs->all,
                [&](const wire::Input& input) { return input.command <= guest.last_input; });
  if (inputs->all.empty()) return false;
  guest.last_input = inputs->all.back().command;

  Submission submission = submission_by(guest.viewer->sender(), 0);
  add_commands(*inputs, *guest.viewer, room_, submission);
  const Status allowed = guest.limits.take_inputs(inputs->all.size(), now);
  std::vector<std::uint64_t> ids;
  for (Ticket& ticket : submission.tickets) {
    if (!allowed) ticket.refusal = allowed.error();
    ids.push_back(ticket.id);
  }
  submission.done = [this, connection, ids = std::move(ids), now](const BatchResult& result) {
    wire::Reply answer{ids.back(), result.tick, room::CompactResult(result).notable, true};
    for (auto& [index, outcome] : answer.outcomes)
      index = static_cast<std::uint32_t>(ids.back() - ids[index]);
    reply(connection, result, std::move(answer), now);
  };
  batches_.submit(std::move(submission), room_);
  return static_cast<bool>(allowed);
}

// One that is over the rate limit is decoded all the same, since it may become a baseline.
Status RoomHost::take_live_pose(Guest& guest, RoomTime stamp, const wire::PoseEntry& entry,
                                Instant now) {
  const room::Sender& sender = guest.viewer->sender();
  const bool allowed = sender.is_controller() || guest.limits.take_live_pose(now);
  const room::Character* found = character_at(entry.slot, *guest.viewer, room_);
  if (found == nullptr) return Error{allowed ? ErrorCode::kNotFound : ErrorCode::kRateLimited};
  const room::CharacterInfo& character = found->info();
  if (!sender.is_controller() && !sender.owns(character)) return Error{ErrorCode::kForbidden};

  live_lattice_ = replicator_.lattices().get(*character.rig_version, wire::kLivePoseLevel);
  const Result<const codec::Frame*> frame = guest.live_poses.decode(
      character.id, stamp, entry, *live_lattice_, *guest.viewer->agreement()->codec, now);
  if (!frame) return frame.error();
  if (!allowed) return Error{ErrorCode::kRateLimited};
  live_pose_ = character.rig().rest_pose();
  live_lattice_->apply(**frame, live_pose_);
  return room_.stream_pose(sender, character.name(), stamp, live_pose_,
                           live_lattice_->joints(**frame));
}

void RoomHost::take_live_poses(Guest& guest, ByteView bytes, Instant now) {
  wire::EntryReader reader(bytes);
  const RoomTime stamp = reader.read_stamp();
  while (const std::optional<wire::PoseEntry> entry = reader.next()) {
    const Status taken = take_live_pose(guest, stamp, *entry, now);
    if (!taken) ++counters_.refusals.at(static_cast<std::size_t>(taken.error().code));
  }
  if (reader.malformed()) ++counters_.payloads_dropped;
}

}  // namespace posewire::host
