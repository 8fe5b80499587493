#include <algorithm>

#include "common/anim/bake/root_motion.h"
#include "server/retarget/bones.h"
#include "server/retarget/clip_edits.h"

namespace posewire::retarget {
namespace {

// The topmost joint that the clip keys, of the body's and those above it.
anim::JointCurves* carrier_of(anim::Clip& clip, const anim::Rig& rig, std::size_t body) {
  anim::JointCurves* carrier = nullptr;
  for (int joint = static_cast<int>(body); joint != anim::kNoParent;
       joint = rig.joints()[static_cast<std::size_t>(joint)].parent) {
    const std::string& name = rig.joints()[static_cast<std::size_t>(joint)].name;
    const auto found = std::ranges::find(clip.joints, name, &anim::JointCurves::joint);
    // One that stands still above the body must stay so, or it would be taken for the root joint.
    if (found != clip.joints.end() && (carrier == nullptr || anim::translation_moves(*found)))
      carrier = &*found;
  }
  return carrier;
}

}  // namespace

Status center(anim::Clip& clip, double frame, const anim::Rig& rig) {
  JointIndex body = humanoid_of(rig)[Bone::kHips];
  if (!body) body = anim::root_joint_of(rig, clip);
  anim::JointCurves* carrier = body ? carrier_of(clip, rig, *body) : nullptr;
  if (carrier == nullptr) return invalid("the clip moves no hips or root joint");
  constexpr double kMostSamples = 1 << 24;
  const double steps = std::max(1.0, std::round(clip.duration / frame));
  if (steps * static_cast<double>(rig.joints().size()) > kMostSamples)
    return make_error(ErrorCode::kLimit, "the clip has too many keys to center");

  struct Key {
    float time;
    Trs animated;
    anim::ModelJoint space;
  };
  const std::size_t joint = *rig.find_joint(carrier->joint);
  const anim::ModelJoint at_rest = anim::model_joint(rig, rig.rest_pose(), *body);
  std::vector<Key> keys;
  glm::vec3 facing(0);
  for (int step = 0; step <= steps; ++step) {
    const double time = clip.duration * step / steps;
    const anim::Pose pose = sample(clip, rig, time);
    keys.push_back({static_cast<float>(time), pose.joint(joint), anim::space_of(rig, pose, joint)});
    // The line across the hips stays level when a body leans or lies down.
    facing += anim::model_joint(rig, pose, *body).basis *
              (glm::inverse(at_rest.basis) * glm::vec3(1, 0, 0));
  }
  const glm::quat turn = glm::angleAxis(std::atan2(facing.z, facing.x), glm::vec3(0, 1, 0));
  const glm::vec3 start = anim::model_joint(rig, sample(clip, rig, 0), *body).position;
  const glm::vec3 shift = (at_rest.position - turn * start) * glm::vec3(1, 0, 1);

  carrier->translation = {};
  anim::QuatCurve& rotation = carrier->rotation.emplace<anim::QuatCurve>();
  for (const auto& [time, animated, space] : keys) {
    const glm::vec3 pivot = turn * (space.position + space.basis * animated.translation) + shift;
    const glm::vec3 translation = glm::inverse(space.basis) * (pivot - space.position);
    for (std::uint8_t axis = 0; axis < 3; ++axis) {
      carrier->translation[axis].times.push_back(time);
      carrier->translation[axis].values.push_back(translation[axis]);
    }
    rotation.times.push_back(time);
    rotation.values.push_back(glm::normalize(anim::turn_within(space, turn) * animated.rotation));
  }
  return {};
}

}  // namespace posewire::retarget
