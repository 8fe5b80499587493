// Each joint takes the reflected turn of its opposite. That needs a pose in which the two sides are
// each other's reflections: the rest pose if it is one, and otherwise a humanoid's T-pose.
#include <algorithm>

#include "common/anim/bake/root_motion.h"
#include "common/base/error.h"
#include "server/retarget/calibration.h"
#include "server/retarget/joint_names.h"
#include "server/retarget/retarget.h"

namespace posewire::retarget {
namespace {

constexpr glm::vec3 kReflection{-1, 1, 1};

glm::quat reflected(const glm::quat& turn) {
  return {turn.w, turn.x, -turn.y, -turn.z};
}

std::vector<std::size_t> opposites_in(const anim::Rig& rig, const Humanoid& map) {
  std::vector<std::size_t> opposites;
  for (const anim::Joint& joint : rig.joints())
    opposites.push_back(rig.find_joint(mirrored_name(joint.name)).value_or(opposites.size()));
  for (const Bone bone : kBones) {
    if (map[bone] && map[opposite_of(bone)]) opposites[*map[bone]] = *map[opposite_of(bone)];
  }
  return opposites;
}

class Mirror {
 public:
  Mirror(const Skeleton& skeleton, Take& take) : skeleton_(skeleton), take_(take) {
    const Humanoid map = humanoid_of(skeleton.rig());
    opposites_ = opposites_in(skeleton.rig(), map);
    if (!find_plane() && map.missing().empty())
      frame_ = calibrate(skeleton, map, &take, Floor::kOfTheRig);
    for (std::size_t joint = 0; joint < skeleton.size(); ++joint) {
      keyed_.turned[joint] = take.turns(opposites_[joint]);
      keyed_.shifted[joint] = take.shifts(opposites_[joint]);
      travels_[joint] = opposites_[joint] == joint && take.shifts(joint) &&
                        anim::translation_moves(*take.curves(joint));
    }
  }

  std::size_t opposite(std::size_t joint) const { return opposites_[joint]; }

  Result<std::vector<anim::JointCurves>> run() {
    auto joints = write_curves(take_, skeleton_, keyed_, [this](const Stance& from, Stance& to) {
      for (std::size_t joint = 0; joint < skeleton_.size(); ++joint) pose(joint, from, to);
    });
    for (std::size_t joint = 0; joints && joint < skeleton_.size(); ++joint) {
      const anim::JointCurves* curves = take_.curves(opposites_[joint]);
      if (curves == nullptr || std::ranges::all_of(curves->scale, &anim::ScalarCurve::empty))
        continue;
      const anim::Joint& own = skeleton_.rig().joints()[joint];
      auto& scale = curves_for(*joints, own.name).scale = curves->scale;
      const glm::vec3 signs =
          own.rest.scale * skeleton_.rig().joints()[opposites_[joint]].rest.scale;
      for (std::uint8_t axis = 0; axis < 3; ++axis)
        multiply(scale[axis], std::copysign(1.0F, signs[axis]));
    }
    return joints;
  }

 private:
  // Takes the axis along which the pairs lie apart as X. Returns whether they rest symmetrically.
  bool find_plane() {
    const std::vector<glm::vec3>& rest = skeleton_.rest().pivots;
    glm::vec3 apart(0);
    glm::vec3 sum(0);
    float paired = 0;
    for (std::size_t joint = 0; joint < rest.size(); ++joint) {
      if (opposites_[joint] == joint) continue;
      apart += glm::abs(rest[joint] - rest[opposites_[joint]]);
      sum += rest[joint];
      ++paired;
    }
    if (apart.z > apart.x)
      frame_.upright = glm::angleAxis(glm::half_pi<float>(), glm::vec3(0, 1, 0));
    frame_.t_pose.assign(rest.size(), frame_.upright);
    if (paired > 0) frame_.centre = frame_.upright * sum / paired;
    float skew = 0;
    for (std::size_t joint = 0; joint < rest.size(); ++joint) {
      if (opposites_[joint] != joint)
        skew += glm::distance(reflect(rest[joint]), rest[opposites_[joint]]);
    }
    return skew <= 0.01F * glm::length(apart);
  }

  glm::vec3 reflect(const glm::vec3& point) const {
    return glm::conjugate(frame_.upright) *
           ((frame_.upright * point - frame_.centre) * kReflection + frame_.centre);
  }

  void pose(std::size_t joint, const Stance& from, Stance& to) const {
    const std::size_t other = opposites_[joint];
    const glm::quat above = skeleton_.parent_turn(to, joint);
    const glm::quat standard =
        frame_.upright * from.turns[other] * glm::conjugate(frame_.t_pose[other]);
    to.turns[joint] = keyed_.turned[joint] ? glm::conjugate(frame_.upright) * reflected(standard) *
                                                 frame_.t_pose[joint]
                                           : above;
    if (travels_[joint]) return skeleton_.move_to(to, joint, reflect(from.pivots[joint]));
    const glm::vec3 shift = skeleton_.parent_turn(from, other) * from.shifts[other];
    to.shifts[joint] =
        glm::conjugate(frame_.upright * above) * (frame_.upright * shift * kReflection);
    skeleton_.place(to, joint);
  }

  const Skeleton& skeleton_;
  Take& take_;
  std::vector<std::size_t> opposites_;
  Calibration frame_;
  Keyed keyed_;
  anim::JointSet travels_;
};

}  // namespace

Result<anim::Clip> mirror(const anim::Rig& rig, const anim::Clip& clip) {
  const Skeleton skeleton(rig);
  Result<Take> take = Take::of(skeleton, clip);
  if (!take) return take.error();
  Mirror mirror(skeleton, *take);
  Result<std::vector<anim::JointCurves>> joints = mirror.run();
  if (!joints) return joints.error();

  anim::Clip mirrored = clip;
  mirrored.joints = *std::move(joints);
  for (anim::PropertyCurve& keyed : mirrored.properties) {
    const JointIndex joint = rig.find_joint(keyed.target);
    const std::string target = joint ? rig.joints()[mirror.opposite(*joint)].name : keyed.target;
    const std::string property =
        keyed.property.starts_with("material.") ? keyed.property : mirrored_name(keyed.property);
    if (rig.find_property(keyed.target, keyed.property) && rig.find_property(target, property))
      keyed = {target, property, std::move(keyed.curve)};
  }
  for (Marker& marker : mirrored.markers) {
    marker.name = mirrored_name(marker.name);
    marker.value = mirrored_name(marker.value);
  }
  if (const Status valid = anim::validate(mirrored); !valid)
    return located("the mirrored clip", valid.error());
  return mirrored;
}

}  // namespace posewire::retarget
