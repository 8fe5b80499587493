#include "client_sdk/core/predict/own_joints.h"

#include "client_sdk/core/replica/correction.h"

namespace posewire::sdk {
namespace {

// The server keeps a live pose's last sample for 0.4 s, and an owner sees that from about a round
// trip and 0.1 s after giving it. This falls within that for any round trip under 0.4 s.
constexpr Duration kLiveHold = std::chrono::milliseconds(500);

constexpr state::Ramp kHeld{.from = 1, .to = 1};

}  // namespace

void OwnJoints::Hold::take(CommandId id, Duration own_fade) {
  *this = {kHeld, id, kNever, own_fade};
}

// A fade starts from what is on screen, which for a channel that is not held is the server's. Where
// that is more than the clips, it is taken for a pose at full weight.
void OwnJoints::start_from_screen(std::size_t index, bool position, bool rotation,
                                  const Underlying& under, RoomTime now) {
  const Joint& joint = joints_[index];
  const Trs shown = under.server.joint(index);
  const Trs animated = under.clips.joint(index);
  const auto start = [&](JointPose channel, bool is_overridden) {
    channel.joint = under.rig.joints()[index].name;
    const SetPose step{.joints = {std::move(channel)}, .weight = is_overridden ? 1.0F : 0.0F};
    static_cast<void>(outside_.set(under.rig, step, own_time_, now));
  };
  if (position && joint.position.is_over(now))
    start({.position = to_plain(shown.translation)}, shown.translation != animated.translation);
  if (rotation && joint.rotation.is_over(now))
    start({.rotation = to_plain(shown.rotation)}, shown.rotation != animated.rotation);
}

void OwnJoints::pose(const SetPose& command, CommandId id, const Underlying& under, RoomTime now) {
  advanced_to_ = now;
  const auto hold = [&](std::size_t index, bool position, bool rotation) {
    start_from_screen(index, position, rotation, under, now);
    Joint& joint = joints_[index];
    joint.was_posed = true;
    if (position) joint.position.take(id, from_seconds(command.fade));
    if (rotation) joint.rotation.take(id, from_seconds(command.fade));
  };
  for (const auto& [index, joint] : joints_) {
    if (command.joints.empty() && joint.was_posed) hold(index, true, true);
  }
  for (const auto& [name, position, rotation] : command.joints)
    hold(*under.rig.find_joint(name), position || !rotation, rotation || !position);
  static_cast<void>(outside_.set(under.rig, command, own_time_, now));
  is_idle_ = false;
}

void OwnJoints::stream(const anim::Pose& pose, const anim::JointSet& joints, RoomTime now) {
  for (std::size_t index = 0; index < pose.joint_count(); ++index) {
    if (!joints[index]) continue;
    Joint& joint = joints_[index];
    joint.streamed = pose.joint(index);
    joint.live = {.share = kHeld, .applied_at = now + kLiveHold};
    is_idle_ = false;
  }
}

void OwnJoints::stop_streaming(RoomTime now) {
  for (auto& [index, joint] : joints_) joint.live.applied_at = std::min(joint.live.applied_at, now);
}

void OwnJoints::refused(CommandId id) {
  for (auto& [index, joint] : joints_) {
    for (Hold* hold : {&joint.position, &joint.rotation}) {
      if (hold->command == id) hold->fade = Duration(0);
    }
  }
}

void OwnJoints::answered(CommandId last, RoomTime applied_at) {
  for (auto& [index, joint] : joints_) {
    for (Hold* hold : {&joint.position, &joint.rotation}) {
      if (hold->command <= last && hold->applied_at == kNever) hold->applied_at = applied_at;
    }
  }
}

void OwnJoints::advance(const anim::JointSet& simulated, float time_scale, RoomTime now) {
  own_time_ += from_seconds(to_seconds(now - advanced_to_.value_or(now)) * time_scale);
  advanced_to_ = now;
  bool is_posed = false;
  bool is_streamed = false;
  for (auto& [index, joint] : joints_) {
    for (Hold* hold : {&joint.position, &joint.rotation, &joint.live}) {
      const state::Ramp on_server{hold->applied_at, hold->fade, 0, 1, time_scale};
      if (hold->share.to > 0 && hold->applied_at != kNever && now >= on_server.end())
        hold->share = hold->share.toward(0, now, Correction::kLength);
    }
    if (const float wanted = simulated[index] ? 1 : 0; joint.simulated.to != wanted)
      joint.simulated = joint.simulated.toward(wanted, now, Correction::kLength);
    is_posed = is_posed || !joint.position.is_over(now) || !joint.rotation.is_over(now);
    is_streamed = is_streamed || !joint.live.is_over(now);
  }
  if (!is_posed) outside_ = {};
  is_idle_ = !is_posed && !is_streamed;
}

void OwnJoints::apply(anim::Pose& clips, RoomTime now, anim::Pose& pose) const {
  anim::JointSet posed;
  outside_.apply(own_time_, clips, posed);
  for (const auto& [index, joint] : joints_) {
    const Trs server = pose.joint(index);
    Trs own = server;
    if (posed[index]) {
      const Trs held = clips.joint(index);
      own.translation = glm::mix(own.translation, held.translation, joint.position.share.at(now));
      own.rotation = nlerp(own.rotation, held.rotation, joint.rotation.share.at(now));
    }
    own = mix(own, {joint.streamed.translation, joint.streamed.rotation, server.scale},
              joint.live.share.at(now));
    pose.set_joint(index, mix(own, server, joint.simulated.at(now)));
  }
}

}  // namespace posewire::sdk
