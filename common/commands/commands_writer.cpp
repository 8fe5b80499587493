#include <posewire/v1/commands.pb.h>

#include "common/commands/commands.h"

namespace posewire::wire {
namespace {

template <typename Vector, typename Number>
void put(const Vector& vector, google::protobuf::RepeatedField<Number>* out) {
  for (const Number part : {vector.x, vector.y, vector.z}) out->Add(part);
  if constexpr (requires { vector.w; }) out->Add(vector.w);
}

template <typename Vector, typename Number>
void put(const std::optional<Vector>& vector, google::protobuf::RepeatedField<Number>* out) {
  if (vector) put(*vector, out);
}

void put(const std::vector<std::string>& names,
         google::protobuf::RepeatedPtrField<std::string>* out) {
  out->Add(names.begin(), names.end());
}

// Starts the message of a command that acts on a character.
template <typename Plain, typename Message>
Message& begin(const Plain& command, Message* out) {
  out->set_character(command.character);
  if constexpr (requires { command.fade; }) {
    if (command.fade != Plain().fade) out->set_fade(command.fade);
  }
  if constexpr (requires { command.track; }) out->set_track(command.track);
  if constexpr (requires { command.viewer; }) out->set_viewer(command.viewer);
  return *out;
}

void write(const Spawn& spawn, v1::Command& command) {
  v1::Spawn& out = begin(spawn, command.mutable_spawn());
  out.set_rig(spawn.rig);
  out.set_owner(spawn.owner);
  put(spawn.position, out.mutable_position());
  put(spawn.rotation, out.mutable_rotation());
  out.set_ties(static_cast<v1::Ties>(spawn.ties));
  put(spawn.allowed_clips, out.mutable_allowed_clips());
  put(spawn.allowed_joints, out.mutable_allowed_joints());
  out.set_when_owner_leaves(static_cast<v1::Spawn::WhenOwnerLeaves>(spawn.when_owner_leaves));
}

void write(const Despawn& despawn, v1::Command& command) {
  begin(despawn, command.mutable_despawn());
}

void write(const Move& move, v1::Command& command) {
  v1::Move& out = begin(move, command.mutable_move());
  put(move.position, out.mutable_position());
  put(move.rotation, out.mutable_rotation());
  out.set_teleport(move.teleport);
}

void write(const Play& play, v1::Command& command) {
  const Play defaults;
  v1::Play& out = begin(play, command.mutable_play());
  out.set_clip(play.clip);
  if (play.weight != defaults.weight) out.set_weight(play.weight);
  if (play.speed != defaults.speed) out.set_speed(play.speed);
  if (play.end_fade != defaults.end_fade) out.set_end_fade(play.end_fade);
  if (play.time) out.set_time(*play.time);
  if (play.looped) out.set_looped(*play.looped);
  if (play.priority) out.set_priority(static_cast<v1::Priority>(*play.priority));
  out.set_group(play.group);
  put(play.mask, out.mutable_mask());
  out.set_additive(play.additive);
  out.set_additive_base(play.additive_base);
  out.set_sync_to(play.sync_to);
  out.set_restart(play.restart);
  out.set_hold(play.hold);
  out.set_root_motion(play.root_motion);
}

void write(const Stop& stop, v1::Command& command) {
  begin(stop, command.mutable_stop());
}

void write(const StopAll& stop, v1::Command& command) {
  put(stop.except, begin(stop, command.mutable_stop_all()).mutable_except());
}

void write(const Adjust& adjust, v1::Command& command) {
  v1::Adjust& out = begin(adjust, command.mutable_adjust());
  if (adjust.weight) out.set_weight(*adjust.weight);
  if (adjust.speed) out.set_speed(*adjust.speed);
  if (adjust.time) out.set_time(*adjust.time);
  if (adjust.looped) out.set_looped(*adjust.looped);
}

void write(const SetPose& pose, v1::Command& command) {
  v1::SetPose& out = begin(pose, command.mutable_pose());
  out.set_weight(pose.weight);
  for (const JointPose& joint : pose.joints) {
    v1::JointPose& entry = *out.add_joints();
    entry.set_joint(joint.joint);
    put(joint.position, entry.mutable_position());
    put(joint.rotation, entry.mutable_rotation());
  }
}

void write(const Drive& drive, v1::Command& command) {
  v1::Drive& out = begin(drive, command.mutable_drive());
  put(drive.joints, out.mutable_joints());
  if (drive.kinematic) out.set_kinematic(*drive.kinematic);
  if (drive.linear_strength) out.set_linear_strength(*drive.linear_strength);
  if (drive.linear_damping) out.set_linear_damping(*drive.linear_damping);
  if (drive.angular_strength) out.set_angular_strength(*drive.angular_strength);
  if (drive.angular_damping) out.set_angular_damping(*drive.angular_damping);
  if (drive.max_force) out.set_max_force(*drive.max_force);
  if (drive.max_torque) out.set_max_torque(*drive.max_torque);
  if (drive.mass) out.set_mass(*drive.mass);
  if (drive.swing_limit) out.set_swing_limit(*drive.swing_limit);
}

void write(const Impulse& impulse, v1::Command& command) {
  v1::Impulse& out = begin(impulse, command.mutable_impulse());
  out.set_joint(impulse.joint);
  put(impulse.linear, out.mutable_linear());
  put(impulse.angular, out.mutable_angular());
}

void write(const Focus& focus, v1::Command& command) {
  put(focus.position, begin(focus, command.mutable_focus()).mutable_position());
}

void write(const Hide& hide, v1::Command& command) {
  begin(hide, command.mutable_hide());
}

void write(const Show& show, v1::Command& command) {
  begin(show, command.mutable_show());
}

void write(const Load& load, v1::Command& command) {
  v1::Load& out = *command.mutable_load();
  out.set_name(load.name);
  out.set_path(load.path);
  out.mutable_data()->assign(text_of(load.data));
  if (load.scale != Load().scale) out.set_scale(load.scale);
  out.set_skip_frames(load.skip_frames);
  out.set_bare_poses_are_placeholders(load.bare_poses_are_placeholders);
}

void write(const SetShapes& set, v1::Command& command) {
  v1::SetShapes& out = begin(set, command.mutable_shapes());
  for (const HitShape& shape : set.shapes) {
    v1::HitShape& entry = *out.add_shapes();
    entry.set_joint(shape.joint);
    put(shape.center, entry.mutable_center());
    put(shape.rotation, entry.mutable_rotation());
    put(shape.size, entry.mutable_size());
    entry.set_radius(shape.radius);
  }
}

void write(const Raycast& ray, v1::Command& command) {
  v1::Raycast& out = *command.mutable_raycast();
  put(ray.origin, out.mutable_origin());
  put(ray.direction, out.mutable_direction());
  if (ray.time) out.set_time(*ray.time);
  out.set_viewer(ray.viewer);
  put(ray.ignore, out.mutable_ignore());
}

}  // namespace

void to_message(const Command& command, v1::Command& out) {
  std::visit([&](const auto& specific) { write(specific, out); }, command);
}

void to_message(const Batch& batch, v1::Batch& out) {
  for (const Command& command : batch.commands) to_message(command, *out.add_commands());
  if (batch.tick) out.set_tick(*batch.tick);
  out.set_key(batch.key);
}

}  // namespace posewire::wire
