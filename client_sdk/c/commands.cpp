// The C functions that start commands from their defaults, and send them.
#include <utility>

#include "client_sdk/c/client.h"
#include "client_sdk/c/command_reader.h"

using namespace posewire;
using namespace posewire::c;

namespace {

constexpr pw_quat kIdentity{0, 0, 0, 1};

template <typename Struct>
pw_status init(Struct* out, std::uint32_t size, Kind kind, Struct defaults = {}) {
  defaults.command = {size, static_cast<std::uint32_t>(kind)};
  return write_sized(defaults, out, size);
}

pw_status report(const Result<CommandId>& sent, std::uint64_t* id) {
  if (!sent) return fail(sent.error());
  if (id != nullptr) *id = *sent;
  return PW_OK;
}

}  // namespace

pw_status pw_spawn_init(pw_spawn* spawn, uint32_t size) {
  return init(spawn, size, Kind::kSpawn, {.rotation = kIdentity});
}

pw_status pw_despawn_init(pw_despawn* despawn, uint32_t size) {
  return init(despawn, size, Kind::kDespawn);
}

pw_status pw_move_init(pw_move* move, uint32_t size) {
  return init(move, size, Kind::kMove, {.rotation = kIdentity});
}

pw_status pw_play_init(pw_play* play, uint32_t size) {
  const Play defaults;
  return init(play, size, Kind::kPlay,
              {.fade = defaults.fade,
               .end_fade = defaults.end_fade,
               .speed = defaults.speed,
               .weight = defaults.weight});
}

pw_status pw_stop_init(pw_stop* stop, uint32_t size) {
  return init(stop, size, Kind::kStop, {.fade = Stop().fade});
}

pw_status pw_stop_all_init(pw_stop_all* stop_all, uint32_t size) {
  return init(stop_all, size, Kind::kStopAll, {.fade = StopAll().fade});
}

pw_status pw_adjust_init(pw_adjust* adjust, uint32_t size) {
  return init(adjust, size, Kind::kAdjust, {.fade = Adjust().fade});
}

pw_status pw_set_pose_init(pw_set_pose* set_pose, uint32_t size) {
  const SetPose defaults;
  return init(set_pose, size, Kind::kSetPose, {.weight = defaults.weight, .fade = defaults.fade});
}

pw_status pw_drive_init(pw_drive* drive, uint32_t size) {
  return init(drive, size, Kind::kDrive, {.fade = Drive().fade});
}

pw_status pw_impulse_init(pw_impulse* impulse, uint32_t size) {
  return init(impulse, size, Kind::kImpulse);
}

pw_status pw_focus_init(pw_focus* focus, uint32_t size) {
  return init(focus, size, Kind::kFocus);
}

pw_status pw_hide_init(pw_hide* hide, uint32_t size) {
  return init(hide, size, Kind::kHide);
}

pw_status pw_show_init(pw_show* show, uint32_t size) {
  return init(show, size, Kind::kShow);
}

pw_status pw_load_init(pw_load* load, uint32_t size) {
  return init(load, size, Kind::kLoad, {.scale = Load().scale});
}

pw_status pw_set_shapes_init(pw_set_shapes* set_shapes, uint32_t size) {
  return init(set_shapes, size, Kind::kSetShapes);
}

pw_status pw_raycast_init(pw_raycast* raycast, uint32_t size) {
  return init(raycast, size, Kind::kRaycast);
}

pw_status pw_batch_init(pw_batch* batch, uint32_t size) {
  return write_sized(pw_batch{.struct_size = size}, batch, size);
}

pw_status pw_client_send(pw_client* client, const pw_command* command, uint64_t* id) {
  return with_client(client, [&] {
    CommandReader reader(client->axes);
    Command converted = reader.command(command);
    if (reader.status() != PW_OK) return reader.status();
    return report(client->sdk.send(std::move(converted)), id);
  });
}

pw_status pw_client_send_batch(pw_client* client, const pw_batch* batch, uint64_t* first_id) {
  return with_client(client, [&] {
    CommandReader reader(client->axes);
    Batch converted = reader.batch(batch);
    if (reader.status() != PW_OK) return reader.status();
    return report(client->sdk.send(std::move(converted)), first_id);
  });
}

pw_status pw_client_play_local(pw_client* client, const pw_play* play) {
  if (play == nullptr) return null_argument("play");
  return with_client(client, [&] {
    CommandReader reader(client->axes);
    const Command converted = reader.command(&play->command);
    if (reader.status() != PW_OK) return reader.status();
    const auto* local = std::get_if<Play>(&converted);
    if (local == nullptr) return fail(PW_INVALID, "the command was not started by pw_play_init");
    return status_of(client->sdk.play_local(*local));
  });
}

pw_status pw_client_stream_pose(pw_client* client, const char* character,
                                const pw_joint_pose* joints, uint32_t joint_count) {
  return with_client(client, [&] {
    CommandReader reader(client->axes);
    const auto poses = reader.joint_poses(joints, joint_count, client->live_joints);
    if (reader.status() != PW_OK) return reader.status();
    return status_of(client->sdk.stream_pose(text_in(character), poses));
  });
}
