#include "common/state/outside_pose.h"
#include "common/state/parameters.h"

#include <algorithm>
#include <type_traits>
#include <utility>

namespace posewire::state {

template <typename Value>
Value OutsidePose::Channel<Value>::weighted_at(RoomTime now) const {
  const float progress = weight.progress(now);
  return from * (1 - progress) + to * progress;
}

template <typename Value>
void OutsidePose::Channel<Value>::retarget(const Value& value, float target_weight, RoomTime now,
                                           Duration fade) {
  from = weighted_at(now);
  to = value * target_weight;
  if constexpr (std::is_same_v<Value, glm::quat>) {
    if (glm::dot(from, to) < 0) to = -to;
  }
  weight = weight.toward(target_weight, now, fade);
}

// A channel that is being handed back has no value left to give a weight to.
void OutsidePose::Override::reweigh(float weight, RoomTime now, Duration fade) {
  const auto reweigh_channel = [&](auto& channel) {
    const bool set = channel.weight.to > 0;
    if (set || weight == 0) {
      channel.retarget(set ? channel.to / channel.weight.to : channel.to, weight, now, fade);
    }
  };
  reweigh_channel(position);
  reweigh_channel(rotation);
}

Result<bool> OutsidePose::set(const anim::Rig& rig, const SetPose& command, RoomTime now,
                              RoomTime room_time, std::optional<Duration> smoothing) {
  for (const JointPose& pose : command.joints) {
    if (const auto joint = rig.require_joint(pose.joint); !joint) return joint.error();
  }
  constexpr float kLeastWeight = 1e-6F;
  const float weight = command.weight < kLeastWeight ? 0 : std::min(command.weight, 1.0F);
  const Duration asked = from_seconds(command.fade);
  const Duration moment = smoothing ? kLongestInputGap : std::chrono::milliseconds(75);
  bool cut = false;
  // Gives the fade to use.
  const auto note_set = [&](Override& set) {
    const bool in_motion = std::exchange(set.set_at, room_time) >= room_time - moment && weight > 0;
    if (asked != Duration(0)) return asked;
    cut = cut || !in_motion;
    return in_motion ? smoothing.value_or(asked) : asked;
  };

  if (command.joints.empty()) {
    for (auto& [joint, set] : joints_) set.reweigh(weight, now, note_set(set));
  }
  for (const JointPose& pose : command.joints) {
    Override& set = joints_[*rig.find_joint(pose.joint)];
    const Duration fade = note_set(set);
    if (!pose.position && !pose.rotation) set.reweigh(weight, now, fade);
    if (pose.position) set.position.retarget(to_glm(*pose.position), weight, now, fade);
    if (pose.rotation) {
      set.rotation.retarget(glm::normalize(to_glm(*pose.rotation)), weight, now, fade);
    }
  }
  return cut;
}

void OutsidePose::release(RoomTime now, Duration fade) {
  for (auto& [joint, set] : joints_) set.reweigh(0, now, fade);
}

void OutsidePose::apply(RoomTime now, anim::Pose& pose, anim::JointSet& moved) const {
  for (const auto& [joint, set] : joints_) {
    Trs transform = pose.joint(joint);
    transform.translation =
        transform.translation * (1 - set.position.weight.at(now)) + set.position.weighted_at(now);
    const glm::quat turned = set.rotation.weighted_at(now);
    const float left = 1 - set.rotation.weight.at(now);
    transform.rotation = glm::normalize(
        turned + transform.rotation * (glm::dot(turned, transform.rotation) < 0 ? -left : left));
    pose.set_joint(joint, transform);
    moved.set(joint);
  }
}

void OutsidePose::forget_released(RoomTime now) {
  std::erase_if(joints_, [now](const auto& entry) {
    return entry.second.position.is_released(now) && entry.second.rotation.is_released(now);
  });
}

std::vector<SetPose> OutsidePose::as_commands(const anim::Rig& rig) const {
  std::vector<SetPose> commands;
  for (const auto& [joint, set] : joints_) {
    const std::string& name = rig.joints()[joint].name;
    if (const float weight = set.position.weight.to; weight > 0) {
      commands.push_back(
          {.joints = {{name, to_plain(set.position.to / weight)}}, .weight = weight});
    }
    if (const float weight = set.rotation.weight.to; weight > 0) {
      commands.push_back(
          {.joints = {{name, std::nullopt, to_plain(set.rotation.to / weight)}}, .weight = weight});
    }
  }
  return commands;
}

}  // namespace posewire::state
