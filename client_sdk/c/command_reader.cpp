#include "client_sdk/c/command_reader.h"

#include <optional>

#include "client_sdk/c/boundary.h"
#include "common/base/limits.h"

namespace posewire::c {
namespace {

static_assert(PW_PRIORITY_ACTION4 == static_cast<int>(Priority::kAction4));
static_assert(PW_TIES_MIX == static_cast<int>(Ties::kMix));
static_assert(PW_OWNER_LEAVES_DESPAWN == static_cast<int>(WhenOwnerLeaves::kDespawn));

// The SDK's own limits are lower. This one keeps a wild count from being followed.
constexpr std::size_t kLongestList = 1 << 20;

std::string text(const char* value) {
  return std::string(text_in(value));
}

template <typename Value>
std::optional<Value> given(pw_bool has, const Value& value) {
  return has != 0 ? std::optional(value) : std::nullopt;
}

}  // namespace

template <typename Element>
std::span<const Element> CommandReader::array(const char* field, const Element* elements,
                                              std::uint32_t count, std::size_t most) {
  if (status_ != PW_OK || count == 0) return {};
  if (elements == nullptr) {
    status_ = fail(PW_NULL_ARGUMENT, "{} is null, but its count is {}", field, count);
  } else if (count > most) {
    status_ = fail(PW_LIMIT, "{} has a count of {}, over the limit of {}", field, count, most);
  }
  return {elements, status_ == PW_OK ? count : 0};
}

template <typename Enum>
Enum CommandReader::choice(const char* field, std::int32_t value, Enum last) {
  if (value >= 0 && value <= static_cast<std::int32_t>(last)) return static_cast<Enum>(value);
  if (status_ == PW_OK) status_ = unknown_choice(field, value);
  return last;
}

std::vector<std::string> CommandReader::names(const char* field, const pw_names& list) {
  std::vector<std::string> result;
  for (const char* name : array(field, list.names, list.count, kLongestList)) {
    result.push_back(text(name));
  }
  return result;
}

std::span<const JointPose> CommandReader::joint_poses(const pw_joint_pose* joints,
                                                      std::uint32_t count,
                                                      std::vector<JointPose>& storage) {
  const std::span<const pw_joint_pose> poses = array("joints", joints, count, kLongestList);
  if (storage.size() < poses.size()) storage.resize(poses.size());
  for (std::size_t index = 0; index < poses.size(); ++index) {
    const pw_joint_pose& pose = poses[index];
    storage[index].joint = text_in(pose.joint);
    storage[index].position = given(pose.has_position, axes_.in(pose.position));
    storage[index].rotation = given(pose.has_rotation, axes_.in(pose.rotation));
  }
  return std::span(storage).first(poses.size());
}

Spawn CommandReader::read(const pw_spawn& spawn) {
  return {.character = text(spawn.character),
          .rig = text(spawn.rig),
          .owner = text(spawn.owner),
          .position = axes_.in(spawn.position),
          .rotation = axes_.in(spawn.rotation),
          .ties = choice("ties", spawn.ties, Ties::kMix),
          .allowed_clips = names("allowed_clips", spawn.allowed_clips),
          .allowed_joints = names("allowed_joints", spawn.allowed_joints),
          .when_owner_leaves =
              choice("when_owner_leaves", spawn.when_owner_leaves, WhenOwnerLeaves::kDespawn)};
}

Despawn CommandReader::read(const pw_despawn& despawn) {
  return {text(despawn.character)};
}

Move CommandReader::read(const pw_move& move) const {
  return {.character = text(move.character),
          .position = given(move.has_position, axes_.in(move.position)),
          .rotation = given(move.has_rotation, axes_.in(move.rotation)),
          .teleport = move.teleport != 0};
}

Play CommandReader::read(const pw_play& play) {
  Play result{.character = text(play.character),
              .clip = text(play.clip),
              .track = text(play.track),
              .fade = play.fade,
              .weight = play.weight,
              .speed = play.speed,
              .time = given(play.has_time, play.time),
              .looped = given(play.has_looped, play.looped != 0),
              .group = text(play.group),
              .mask = names("mask", play.mask),
              .additive = play.additive != 0,
              .additive_base = text(play.additive_base),
              .sync_to = text(play.sync_to),
              .restart = play.restart != 0,
              .hold = play.hold != 0,
              .end_fade = play.end_fade,
              .root_motion = play.root_motion != 0};
  if (play.has_priority != 0) {
    result.priority = choice("priority", play.priority, Priority::kAction4);
  }
  return result;
}

Stop CommandReader::read(const pw_stop& stop) {
  return {text(stop.character), text(stop.track), stop.fade};
}

StopAll CommandReader::read(const pw_stop_all& stop_all) {
  return {text(stop_all.character), names("except", stop_all.except), stop_all.fade};
}

Adjust CommandReader::read(const pw_adjust& adjust) {
  return {.character = text(adjust.character),
          .track = text(adjust.track),
          .weight = given(adjust.has_weight, adjust.weight),
          .fade = adjust.fade,
          .speed = given(adjust.has_speed, adjust.speed),
          .time = given(adjust.has_time, adjust.time),
          .looped = given(adjust.has_looped, adjust.looped != 0)};
}

SetPose CommandReader::read(const pw_set_pose& set_pose) {
  SetPose result{
      .character = text(set_pose.character), .weight = set_pose.weight, .fade = set_pose.fade};
  joint_poses(set_pose.joints, set_pose.joint_count, result.joints);
  return result;
}

Drive CommandReader::read(const pw_drive& drive) {
  const float unit = axes_.units_per_metre();
  return {.character = text(drive.character),
          .joints = names("joints", drive.joints),
          .kinematic = given(drive.has_kinematic, drive.kinematic != 0),
          .linear_strength = given(drive.has_linear_strength, drive.linear_strength),
          .linear_damping = given(drive.has_linear_damping, drive.linear_damping),
          .angular_strength = given(drive.has_angular_strength, drive.angular_strength),
          .angular_damping = given(drive.has_angular_damping, drive.angular_damping),
          .max_force = given(drive.has_max_force, drive.max_force / unit),
          .max_torque = given(drive.has_max_torque, drive.max_torque / (unit * unit)),
          .mass = given(drive.has_mass, drive.mass),
          .swing_limit = given(drive.has_swing_limit, drive.swing_limit),
          .fade = drive.fade};
}

Impulse CommandReader::read(const pw_impulse& impulse) const {
  return {text(impulse.character), text(impulse.joint), axes_.in(impulse.linear),
          axes_.angular_in(impulse.angular)};
}

Focus CommandReader::read(const pw_focus& focus) const {
  return {text(focus.viewer), given(focus.has_position, axes_.in(focus.position)),
          text(focus.character)};
}

Hide CommandReader::read(const pw_hide& hide) {
  return {text(hide.viewer), text(hide.character)};
}

Show CommandReader::read(const pw_show& show) {
  return {text(show.viewer), text(show.character)};
}

Load CommandReader::read(const pw_load& load) {
  const auto data = array("data", load.data, load.data_size, limits::kFileBytes);
  return {.name = text(load.name),
          .path = text(load.path),
          .data = {data.begin(), data.end()},
          .scale = load.scale,
          .skip_frames = load.skip_frames,
          .bare_poses_are_placeholders = load.bare_poses_are_placeholders != 0};
}

SetShapes CommandReader::read(const pw_set_shapes& set_shapes) {
  SetShapes result{text(set_shapes.character)};
  for (const pw_hit_shape& shape :
       array("shapes", set_shapes.shapes, set_shapes.shape_count, kLongestList)) {
    result.shapes.push_back({text(shape.joint), axes_.in(shape.center), axes_.in(shape.rotation),
                             axes_.size_in(shape.size), shape.radius / axes_.units_per_metre()});
  }
  return result;
}

Raycast CommandReader::read(const pw_raycast& raycast) {
  return {.origin = axes_.in(raycast.origin),
          .direction = axes_.in(raycast.direction),
          .time = given(raycast.has_time, raycast.time),
          .viewer = text(raycast.viewer),
          .ignore = names("ignore", raycast.ignore)};
}

template <typename Struct>
Command CommandReader::read_as(const pw_command& command) {
  status_ = check_input(&command, command.struct_size, sizeof(Struct));
  if (status_ != PW_OK) return {};
  return read(reinterpret_cast<const Struct&>(command));
}

Command CommandReader::command(const pw_command* command) {
  if (status_ == PW_OK && command == nullptr) status_ = null_argument("a command");
  if (status_ != PW_OK) return {};
  if (command->kind <= static_cast<std::uint32_t>(Kind::kRaycast)) {
    switch (static_cast<Kind>(command->kind)) {
      case Kind::kSpawn: return read_as<pw_spawn>(*command);
      case Kind::kDespawn: return read_as<pw_despawn>(*command);
      case Kind::kMove: return read_as<pw_move>(*command);
      case Kind::kPlay: return read_as<pw_play>(*command);
      case Kind::kStop: return read_as<pw_stop>(*command);
      case Kind::kStopAll: return read_as<pw_stop_all>(*command);
      case Kind::kAdjust: return read_as<pw_adjust>(*command);
      case Kind::kSetPose: return read_as<pw_set_pose>(*command);
      case Kind::kDrive: return read_as<pw_drive>(*command);
      case Kind::kImpulse: return read_as<pw_impulse>(*command);
      case Kind::kFocus: return read_as<pw_focus>(*command);
      case Kind::kHide: return read_as<pw_hide>(*command);
      case Kind::kShow: return read_as<pw_show>(*command);
      case Kind::kLoad: return read_as<pw_load>(*command);
      case Kind::kSetShapes: return read_as<pw_set_shapes>(*command);
      case Kind::kRaycast: return read_as<pw_raycast>(*command);
    }
  }
  status_ = fail(PW_INVALID, "a command is of the unknown kind {}; start it with its init call",
                 command->kind);
  return {};
}

Batch CommandReader::batch(const pw_batch* batch) {
  status_ = batch == nullptr ? null_argument("batch")
                             : check_input(batch, batch->struct_size, sizeof(pw_batch));
  if (status_ != PW_OK) return {};
  Batch result{.tick = given(batch->has_tick, batch->tick), .key = text(batch->key)};
  for (const pw_command* each :
       array("commands", batch->commands, batch->command_count, kLongestList)) {
    result.commands.push_back(command(each));
    if (status_ == PW_OK) continue;
    fail(status_, "commands[{}]: {}", result.commands.size() - 1, pw_last_error());
    break;
  }
  return result;
}

}  // namespace posewire::c
