#include "server/physics/joint_range.h"

#include <algorithm>
#include <limits>

#include "common/anim/eval/model_pose.h"
#include "server/retarget/calibration.h"

namespace posewire::physics {
namespace {

struct Span {
  double least = 0;
  double most = 0;
};

// In radians from a T-pose that faces +Z, for the left side, which is +X. They are a relaxed
// adult's, rounded. A hinge leans a little, since a limit with no play in it chatters.
struct Freedom {
  Vector along;
  Vector bends_to;
  Span bend;
  Vector leans_to;
  Span lean;
  double twist = 0;
};

constexpr Vector kToLeft{1, 0, 0};
constexpr Vector kToUp{0, 1, 0};
constexpr Vector kToDown{0, -1, 0};
constexpr Vector kToFront{0, 0, 1};
constexpr Vector kToBack{0, 0, -1};
constexpr Span kPlay{-0.06, 0.06};

constexpr Freedom kBack{kToUp, kToFront, {-0.35, 0.6}, kToLeft, {-0.35, 0.35}, 0.4};
constexpr Freedom kNape{kToUp, kToFront, {-0.5, 0.6}, kToLeft, {-0.45, 0.45}, 0.7};

constexpr std::array<std::pair<retarget::Bone, Freedom>, 5> kTrunkFreedoms{
    {{retarget::Bone::kSpine, kBack},
     {retarget::Bone::kChest, kBack},
     {retarget::Bone::kUpperChest, kBack},
     {retarget::Bone::kNeck, kNape},
     {retarget::Bone::kHead, kNape}}};

constexpr std::array<std::pair<retarget::Part, Freedom>, 8> kLimbFreedoms{{
    {retarget::Part::kShoulder, {kToLeft, kToFront, {-0.3, 0.3}, kToUp, {-0.2, 0.4}, 0.2}},
    {retarget::Part::kUpperArm, {kToLeft, kToFront, {-0.7, 2}, kToUp, {-1.6, 1.2}, 1.3}},
    {retarget::Part::kLowerArm, {kToLeft, kToFront, {0, 2.5}, kToUp, kPlay, 1}},
    {retarget::Part::kHand, {kToLeft, kToDown, {-1, 1}, kToFront, {-0.4, 0.4}, 0.6}},
    {retarget::Part::kUpperLeg, {kToDown, kToFront, {-0.5, 2.1}, kToLeft, {-0.4, 0.9}, 0.7}},
    {retarget::Part::kLowerLeg, {kToDown, kToBack, {0, 2.5}, kToLeft, kPlay, 0.15}},
    {retarget::Part::kFoot, {kToFront, kToDown, {-0.5, 0.8}, kToLeft, {-0.4, 0.4}, 0.4}},
    {retarget::Part::kToes, {kToFront, kToUp, {-0.5, 0.8}, kToLeft, kPlay, 0.1}},
}};

// The joint's rotation in the T-pose is `posed`, and would be `neutral` if it rested on its parent.
JointRange range_of(const Freedom& freedom, double side, const Rotation& neutral,
                    const Rotation& posed) {
  const Vector mirror(side, 1, 1);
  const Vector along = freedom.along * mirror;
  const Vector hinge = glm::cross(along, freedom.bends_to);
  const Rotation axes = glm::quat_cast(Matrix(along, hinge, glm::cross(along, hinge)));
  const auto& [bend, lean] = std::pair(freedom.bend, freedom.lean);
  const Vector middle(0, (bend.least + bend.most) / 2,
                      (lean.least + lean.most) / 2 * glm::dot(hinge, freedom.leans_to * mirror));
  JointRange range{
      .outer = glm::conjugate(neutral) * axes * turned({1, 0, 0, 0}, middle),
      .inner = glm::conjugate(posed) * axes,
      .most = {freedom.twist, (bend.most - bend.least) / 2, (lean.most - lean.least) / 2}};
  // Twist counts from the rest pose, which is also within the other two limits.
  const std::array<JointAngle, 3> rest = measure(range, {1, 0, 0, 0}, {1, 0, 0, 0});
  range.inner *= turned({1, 0, 0, 0}, {-rest[0].angle, 0, 0});
  for (const int axis : {1, 2})
    range.most[axis] = std::max(range.most[axis], std::abs(rest[axis].angle));
  return range;
}

}  // namespace

// The bend and the lean are the bone's stereographic coordinates, as angles.
std::array<JointAngle, 3> measure(const JointRange& range, const Rotation& neutral,
                                  const Rotation& actual) {
  const Rotation outer = neutral * range.outer;
  Rotation turn = glm::conjugate(outer) * actual * range.inner;
  if (turn.w < 0) turn = -turn;
  const Vector bone = turn * Vector(1, 0, 0);
  const double ahead = std::max(1 + bone.x, 1e-3);
  const auto swing = [&](const Vector& toward) -> JointAngle {
    const double aside = glm::dot(bone, toward);
    const Vector slope =
        (toward * ahead - Vector(aside, 0, 0)) * (2 / (ahead * ahead + aside * aside));
    return {2 * std::atan(aside / ahead), outer * glm::cross(bone, slope)};
  };
  return {JointAngle{2 * std::atan2(turn.x, turn.w), outer * ((bone + Vector(1, 0, 0)) / ahead)},
          swing({0, 0, -1}), swing({0, 1, 0})};
}

JointRange open_range(const Vector& bone) {
  const Vector along = glm::length(bone) > 0 ? glm::normalize(bone) : kToUp;
  const Vector across = perpendicular_to(along);
  const Rotation axes = glm::quat_cast(Matrix(along, across, glm::cross(along, across)));
  return {axes, axes, Vector(std::numeric_limits<double>::infinity())};
}

std::vector<std::optional<JointRange>> humanoid_ranges(const anim::Rig& rig) {
  std::vector<std::optional<JointRange>> ranges(rig.joints().size());
  const retarget::Humanoid map = retarget::humanoid_of(rig);
  if (!map.missing().empty()) return ranges;
  const std::vector<glm::quat> t_pose =
      calibrate(retarget::Skeleton(rig), map, nullptr, retarget::Floor::kOfTheRig).t_pose;
  std::vector<anim::ModelJoint> rest(ranges.size());
  anim::local_to_model(rig, rig.rest_pose(), rest);

  const auto add = [&](retarget::Bone bone, const Freedom& freedom, double side) {
    if (!map[bone]) return;
    const std::size_t joint = *map[bone];
    const int parent = rig.joints()[joint].parent;
    // Under a mirror, a body turns the other way from the limb that is drawn.
    if (parent == anim::kNoParent || !(glm::determinant(rest[joint].basis) > 0)) return;
    const JointRange range = range_of(freedom, side, widen(t_pose[parent] * rest[joint].rotation),
                                      widen(t_pose[joint] * rest[joint].rotation));
    if (std::isfinite(range.outer.w + range.inner.w)) ranges[joint] = range;
  };
  for (const auto& [bone, freedom] : kTrunkFreedoms) add(bone, freedom, 1);
  for (const auto& [part, freedom] : kLimbFreedoms) {
    add(bone_of(retarget::Side::kLeft, part), freedom, 1);
    add(bone_of(retarget::Side::kRight, part), freedom, -1);
  }
  return ranges;
}

}  // namespace posewire::physics
