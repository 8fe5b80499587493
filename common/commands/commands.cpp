#include "common/commands/commands.h"

#include <google/protobuf/stubs/logging.h>
#include <posewire/v1/commands.pb.h>

#include <limits>
#include <utility>

#include "common/base/error.h"

namespace posewire::wire {
namespace {

template <typename Number>
using Numbers = google::protobuf::RepeatedField<Number>;
using Strings = google::protobuf::RepeatedPtrField<std::string>;

template <typename Value>
std::optional<Value> value_if(bool present, Value value) {
  return present ? std::optional(value) : std::nullopt;
}

std::vector<std::string> list_of(const Strings& strings) {
  return {strings.begin(), strings.end()};
}

// Reads the fields that can have the wrong shape, and keeps the first fault.
class FieldReader {
 public:
  const Status& status() const { return status_; }

  std::optional<Position> position(std::string_view field, const Numbers<double>& numbers) {
    if (!has(field, numbers.size(), 3)) return std::nullopt;
    return Position{numbers[0], numbers[1], numbers[2]};
  }
  std::optional<Vec3> vector(std::string_view field, const Numbers<float>& numbers) {
    if (!has(field, numbers.size(), 3)) return std::nullopt;
    return Vec3{numbers[0], numbers[1], numbers[2]};
  }
  std::optional<Quat> rotation(const Numbers<float>& numbers) {
    if (!has("rotation", numbers.size(), 4)) return std::nullopt;
    return Quat{numbers[0], numbers[1], numbers[2], numbers[3]};
  }
  template <typename Choice>
  Choice choice(std::string_view field, int number, Choice last) {
    if (number >= 0 && number <= static_cast<int>(last)) return static_cast<Choice>(number);
    if (status_) status_ = invalid("{} has the unknown value {}", field, number);
    return last;
  }

 private:
  bool has(std::string_view field, int size, int wanted) {
    if (status_ && size != 0 && size != wanted) {
      status_ = invalid("{} needs {} numbers, not {}", field, wanted, size);
    }
    return size == wanted;
  }

  Status status_;
};

Spawn read(const v1::Spawn& in, FieldReader& fields) {
  return {.character = in.character(),
          .rig = in.rig(),
          .owner = in.owner(),
          .position = fields.position("position", in.position()).value_or(Position()),
          .rotation = fields.rotation(in.rotation()).value_or(Quat()),
          .ties = fields.choice("ties", in.ties(), Ties::kMix),
          .allowed_clips = list_of(in.allowed_clips()),
          .allowed_joints = list_of(in.allowed_joints()),
          .when_owner_leaves = fields.choice("when_owner_leaves", in.when_owner_leaves(),
                                             WhenOwnerLeaves::kDespawn)};
}

Play read(const v1::Play& in, FieldReader& fields) {
  Play play{.character = in.character(),
            .clip = in.clip(),
            .track = in.track(),
            .time = value_if(in.has_time(), in.time()),
            .looped = value_if(in.has_looped(), in.looped()),
            .priority = value_if(in.has_priority(),
                                 fields.choice("priority", in.priority(), Priority::kAction4)),
            .group = in.group(),
            .mask = list_of(in.mask()),
            .additive = in.additive(),
            .additive_base = in.additive_base(),
            .sync_to = in.sync_to(),
            .restart = in.restart(),
            .hold = in.hold(),
            .root_motion = in.root_motion()};
  if (in.has_weight()) play.weight = in.weight();
  if (in.has_speed()) play.speed = in.speed();
  if (in.has_end_fade()) play.end_fade = in.end_fade();
  return play;
}

Adjust read(const v1::Adjust& in) {
  return {.character = in.character(),
          .track = in.track(),
          .weight = value_if(in.has_weight(), in.weight()),
          .speed = value_if(in.has_speed(), in.speed()),
          .time = value_if(in.has_time(), in.time()),
          .looped = value_if(in.has_looped(), in.looped())};
}

SetPose read(const v1::SetPose& in, FieldReader& fields) {
  SetPose pose{.character = in.character()};
  for (const v1::JointPose& joint : in.joints()) {
    pose.joints.push_back({joint.joint(), fields.vector("position", joint.position()),
                           fields.rotation(joint.rotation())});
  }
  if (in.has_weight()) pose.weight = in.weight();
  return pose;
}

Drive read(const v1::Drive& in) {
  return {.character = in.character(),
          .joints = list_of(in.joints()),
          .kinematic = value_if(in.has_kinematic(), in.kinematic()),
          .linear_strength = value_if(in.has_linear_strength(), in.linear_strength()),
          .linear_damping = value_if(in.has_linear_damping(), in.linear_damping()),
          .angular_strength = value_if(in.has_angular_strength(), in.angular_strength()),
          .angular_damping = value_if(in.has_angular_damping(), in.angular_damping()),
          .max_force = value_if(in.has_max_force(), in.max_force()),
          .max_torque = value_if(in.has_max_torque(), in.max_torque()),
          .mass = value_if(in.has_mass(), in.mass()),
          .swing_limit = value_if(in.has_swing_limit(), in.swing_limit())};
}

Load read(const v1::Load& in) {
  return {.name = in.name(),
          .path = in.path(),
          .data = {in.data().begin(), in.data().end()},
          .scale = in.has_scale() ? in.scale() : Load().scale,
          .skip_frames = in.skip_frames(),
          .bare_poses_are_placeholders = in.bare_poses_are_placeholders()};
}

SetShapes read(const v1::SetShapes& in, FieldReader& fields) {
  SetShapes set{.character = in.character()};
  for (const v1::HitShape& shape : in.shapes()) {
    set.shapes.push_back({shape.joint(), fields.vector("center", shape.center()).value_or(Vec3()),
                          fields.rotation(shape.rotation()).value_or(Quat()),
                          fields.vector("size", shape.size()).value_or(Vec3()), shape.radius()});
  }
  return set;
}

Move read(const v1::Move& in, FieldReader& fields) {
  return {in.character(), fields.position("position", in.position()),
          fields.rotation(in.rotation()), in.teleport()};
}

Impulse read(const v1::Impulse& in, FieldReader& fields) {
  return {in.character(), in.joint(), fields.vector("linear", in.linear()).value_or(Vec3()),
          fields.vector("angular", in.angular()).value_or(Vec3())};
}

Focus read(const v1::Focus& in, FieldReader& fields) {
  return {in.viewer(), fields.position("position", in.position()), in.character()};
}

Raycast read(const v1::Raycast& in, FieldReader& fields) {
  return {fields.position("origin", in.origin()).value_or(Position()),
          fields.vector("direction", in.direction()).value_or(Vec3()),
          value_if(in.has_time(), in.time()), in.viewer(), list_of(in.ignore())};
}

template <typename Plain, typename Message>
Plain with_fade(Plain command, const Message& in) {
  if (in.has_fade()) command.fade = in.fade();
  return command;
}

std::optional<Command> read(const v1::Command& in, FieldReader& fields) {
  switch (in.kind_case()) {
    case v1::Command::kSpawn: return read(in.spawn(), fields);
    case v1::Command::kDespawn: return Despawn{in.despawn().character()};
    case v1::Command::kMove: return read(in.move(), fields);
    case v1::Command::kPlay: return with_fade(read(in.play(), fields), in.play());
    case v1::Command::kStop:
      return with_fade(Stop{in.stop().character(), in.stop().track()}, in.stop());
    case v1::Command::kStopAll:
      return with_fade(StopAll{in.stop_all().character(), list_of(in.stop_all().except())},
                       in.stop_all());
    case v1::Command::kAdjust: return with_fade(read(in.adjust()), in.adjust());
    case v1::Command::kPose: return with_fade(read(in.pose(), fields), in.pose());
    case v1::Command::kDrive: return with_fade(read(in.drive()), in.drive());
    case v1::Command::kImpulse: return read(in.impulse(), fields);
    case v1::Command::kFocus: return read(in.focus(), fields);
    case v1::Command::kHide: return Hide{in.hide().viewer(), in.hide().character()};
    case v1::Command::kShow: return Show{in.show().viewer(), in.show().character()};
    case v1::Command::kLoad: return read(in.load());
    case v1::Command::kShapes: return read(in.shapes(), fields);
    case v1::Command::kRaycast: return read(in.raycast(), fields);
    case v1::Command::KIND_NOT_SET: break;
  }
  return std::nullopt;
}

}  // namespace

Result<Command> from_message(const v1::Command& message) {
  FieldReader fields;
  std::optional<Command> command = read(message, fields);
  if (!command) return invalid("the command is empty, or of a kind that this version lacks");
  if (!fields.status()) return fields.status().error();
  return *std::move(command);
}

Result<Batch> from_message(const v1::Batch& message) {
  Batch batch{.tick = value_if(message.has_tick(), message.tick()), .key = message.key()};
  for (const v1::Command& entry : message.commands()) {
    Result<Command> command = from_message(entry);
    if (!command) {
      return located(fmt::format("commands[{}]", batch.commands.size()), command.error());
    }
    batch.commands.push_back(*std::move(command));
  }
  return batch;
}

bool parse_quietly(ByteView bytes, google::protobuf::MessageLite& message) {
  const google::protobuf::LogSilencer silence;
  return bytes.size() <= std::numeric_limits<int>::max() &&
         message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

}  // namespace posewire::wire
