// How a room takes what it does not trust: the veto, and an owner's moves and live poses.
#include "common/base/error.h"
#include "common/commands/check_command.h"
#include "server/room/policy.h"
#include "server/room/room.h"

namespace posewire::room {
namespace {

SetPose as_command(const Character& character, const anim::Pose& pose,
                   const anim::JointSet& joints) {
  SetPose command{character.name()};
  for (std::size_t joint = 0; joint < pose.joint_count(); ++joint) {
    if (!joints[joint]) continue;
    const Trs transform = pose.joint(joint);
    command.joints.push_back({character.rig().joints()[joint].name, to_plain(transform.translation),
                              to_plain(transform.rotation)});
  }
  return command;
}

}  // namespace

Status Room::admit(const Command& command, const Sender& sender) {
  Character* character = named(character_of(command));
  if (Status allowed = authorize(sender, command, character); !allowed) return allowed;
  if (sender_of(command) != Role::kOwner) return veto_ ? veto_(sender.name, command) : Status();

  if (std::holds_alternative<Move>(command) && character->is_stale(sender.move))
    return make_error(ErrorCode::kConflict, "the server has corrected the character's place since");
  if (Status within = check_owner_limits(command, *character, time(), options_); !within)
    return within;
  if (!veto_) return {};
  Status verdict = veto_(sender.name, command);
  if (!verdict && std::holds_alternative<Move>(command)) character->correct_owner();
  if (verdict && character->despawned())
    return make_error(ErrorCode::kNotFound, "the character is gone");
  return verdict;
}

Status Room::move_for_owner(Character& character, const Move& move, const Sender& sender) const {
  OwnerMotion& motion = character.owner(options_).motion;
  Placement goal = motion.goal(character.root());
  if (move.position) goal.position = to_glm(*move.position);
  if (move.rotation) goal.rotation = glm::normalize(to_glm(*move.rotation));
  const auto stamp = sender.move ? std::optional(sender.move->time) : std::nullopt;
  if (motion.head_for(goal, stamp, character.root())) return {};
  character.correct_owner();
  return make_error(ErrorCode::kLimit, "it was cut short to an owner's limit of {:g} m a second",
                    options_.owner_max_move_speed);
}

Status Room::admit_live_pose(const Sender& sender, const Character& character,
                             const anim::Pose& pose, const anim::JointSet& joints) const {
  Status allowed = authorize_owner(sender, character.name(), &character);
  for (std::size_t joint = 0; allowed && joint < pose.joint_count(); ++joint) {
    if (!joints[joint]) continue;
    const glm::vec3 position = pose.joint(joint).translation;
    if (!in_range(position)) return invalid("a live pose is out of range");
    allowed = authorize_joint(sender, character, joint, position, options_);
  }
  if (!allowed || !veto_ || sender.is_controller()) return allowed;
  return veto_(sender.name, as_command(character, pose, joints));
}

Status Room::stream_pose(const Sender& sender, std::string_view name, RoomTime stamp,
                         const anim::Pose& pose, const anim::JointSet& joints) {
  Character* character = named(name);
  if (character == nullptr) return authorize_owner(sender, name, nullptr);
  Status allowed = admit_live_pose(sender, *character, pose, joints);
  if (allowed) character->stream_pose(stamp, pose, joints);
  if (!sender.is_controller() && sender.owns(character->info())) {
    character->owner(options_);
    character->rule_on_live_pose(allowed);
  }
  return allowed;
}

}  // namespace posewire::room
