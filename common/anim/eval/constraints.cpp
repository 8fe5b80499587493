#include "common/anim/eval/constraints.h"

#include <algorithm>

#include "common/anim/eval/model_pose.h"
#include "common/anim/eval/two_bone.h"

namespace posewire::anim {
namespace {

using Kind = Constraint::Kind;

// A joint, with what it takes to turn it in model space.
struct Hinge {
  Hinge(const Rig& rig, const Pose& pose, std::size_t index)
      : joint(index),
        space(space_of(rig, pose, index)),
        pivot(space.position + space.basis * pose.joint(index).translation) {}

  void turn(const glm::quat& by, float weight, Pose& pose) const {
    Trs animated = pose.joint(joint);
    animated.rotation =
        glm::normalize(nlerp(kNoRotation, turn_within(space, by), weight) * animated.rotation);
    if (is_unit(animated.rotation)) pose.set_joint(joint, animated);
  }

  std::size_t joint;
  ModelJoint space;
  glm::vec3 pivot;
};

// The way that the limb is bent now, carried round to the line to the target.
glm::vec3 natural_bend(const Limb& limb, const glm::vec3& target, const glm::vec3& hint) {
  // As a share of the bone. It decides only while the limb is within a few degrees of straight.
  constexpr float kHint = 0.03F;
  const glm::vec3 upper = limb.middle - limb.root;
  return swing(limb.end - limb.root, target - limb.root) * upper +
         hint * (kHint * glm::length(upper));
}

// `end_turn` is what the end is to turn by in all. Without it, the end goes along with the limb.
void bend_limb(const Rig& rig, const Constraint& limb, glm::vec3 target,
               const std::optional<glm::quat>& end_turn, float weight, Pose& pose) {
  const Hinge upper(rig, pose, limb.upper);
  const Hinge middle(rig, pose, limb.middle);
  const Hinge end(rig, pose, limb.joint);
  Limb points{upper.pivot, middle.pivot, model_joint(rig, pose, limb.joint).position};
  if (end_turn) target -= *end_turn * (std::exchange(points.end, end.pivot) - end.pivot);

  const LimbTurns turns = solve_limb(
      points, target,
      limb.has_pole ? limb.direction - points.root : natural_bend(points, target, limb.direction));
  upper.turn(turns.upper, weight, pose);
  middle.turn(glm::conjugate(turns.upper) * turns.lower, weight, pose);
  if (end_turn) end.turn(glm::conjugate(turns.lower) * *end_turn, weight, pose);
}

void reach(const Rig& rig, const Constraint& limb, Pose& pose) {
  std::optional<glm::quat> end_turn;
  if (limb.has_rotation)
    end_turn = limb.rotation * glm::conjugate(model_joint(rig, pose, limb.joint).rotation);
  bend_limb(rig, limb, limb.target, end_turn, limb.weight, pose);
}

// Turns the top of the chain first, so that each joint makes up for how those above have moved it.
void look_from(const Rig& rig, const Constraint& look, std::size_t joint, int joints_left,
               const glm::vec3& unturned, Pose& pose) {
  const int parent = rig.joints()[joint].parent;
  if (joint > look.upper && parent != kNoParent)
    look_from(rig, look, static_cast<std::size_t>(parent), joints_left + 1, unturned, pose);

  const ModelJoint eye = model_joint(rig, pose, look.joint);
  const glm::quat wanted = swing(unturned, look.target - eye.position);
  const float angle = angle_between(kNoRotation, wanted);
  const float share = look.weight * (angle > look.amount ? look.amount / angle : 1);
  const glm::quat left =
      swing(eye.basis * look.direction, glm::slerp(kNoRotation, wanted, share) * unturned);
  Hinge(rig, pose, joint)
      .turn(glm::slerp(kNoRotation, left, 1 / static_cast<float>(joints_left)), 1, pose);
}

// The lowest joint that carries all the legs.
int hips_of(const Rig& rig, std::span<const Constraint> feet) {
  int hips = rig.joints()[feet.front().upper].parent;
  const auto is_carried = [&](const Constraint& foot) {
    return is_below(rig, foot.upper, static_cast<std::size_t>(hips));
  };
  while (hips != kNoParent && !std::ranges::all_of(feet, is_carried))
    hips = rig.joints()[static_cast<std::size_t>(hips)].parent;
  return hips;
}

// A foot keeps the clearance that it had over flat ground, and tilts with the slope.
float lift_of(const Constraint& foot, const glm::vec3& ankle) {
  constexpr float kSteepest = 0.5F;  // The cosine.
  const glm::vec3& normal = foot.target;
  const float on_slope =
      (ankle.y - normal.x * ankle.x - normal.z * ankle.z) / std::max(normal.y, kSteepest);
  return foot.weight * (foot.amount + on_slope - ankle.y);
}

void plant(const Rig& rig, std::span<const Constraint> feet, Pose& pose) {
  float drop = 0;
  for (const Constraint& foot : feet)
    drop = std::min(drop, lift_of(foot, model_joint(rig, pose, foot.joint).position));

  const int hips = hips_of(rig, feet);
  if (hips == kNoParent) drop = 0;
  if (drop < 0) {
    const auto joint = static_cast<std::size_t>(hips);
    Trs lowered = pose.joint(joint);
    lowered.translation += glm::inverse(space_of(rig, pose, joint).basis) * glm::vec3(0, drop, 0);
    if (in_range(lowered.translation)) pose.set_joint(joint, lowered);
  }
  for (const Constraint& foot : feet) {
    glm::vec3 target = model_joint(rig, pose, foot.joint).position;
    target.y -= drop;
    target.y += lift_of(foot, target);
    bend_limb(rig, foot, target, nlerp(kNoRotation, swing({0, 1, 0}, foot.target), foot.weight), 1,
              pose);
  }
}

std::span<const Constraint> plants_in(std::span<const Constraint> constraints) {
  return constraints.first(
      static_cast<std::size_t>(std::ranges::count(constraints, Kind::kPlant, &Constraint::kind)));
}

Constraint mixed(const Constraint& from, Constraint to, float share) {
  to.weight = std::lerp(from.weight, to.weight, share);
  to.target = glm::mix(from.target, to.target, share);
  to.amount = std::lerp(from.amount, to.amount, share);
  if (from.has_pole == to.has_pole) to.direction = glm::mix(from.direction, to.direction, share);
  if (from.has_rotation) to.rotation = nlerp(from.rotation, to.rotation, share);
  return to;
}

}  // namespace

bool Constraint::fits(const Rig& rig) const {
  if (kind > Kind::kReach || joint >= rig.joints().size() || !(weight >= 0 && weight <= 1))
    return false;
  constexpr int kMostChainJoints = 16;
  if (kind != Kind::kLook)
    return middle < joint && is_below(rig, joint, middle) && upper < middle &&
           is_below(rig, middle, upper);
  int above = joint;
  for (int count = 1; count < kMostChainJoints && above > upper; ++count)
    above = rig.joints()[static_cast<std::size_t>(above)].parent;
  return above == upper;
}

void solve(const Rig& rig, std::span<const Constraint> constraints, Pose& pose) {
  const std::span<const Constraint> feet = plants_in(constraints);
  if (!feet.empty()) plant(rig, feet, pose);
  for (const Constraint& constraint : constraints.subspan(feet.size())) {
    if (constraint.kind == Kind::kReach) {
      reach(rig, constraint, pose);
    } else {
      look_from(rig, constraint, constraint.joint, 1,
                model_joint(rig, pose, constraint.joint).basis * constraint.direction, pose);
    }
  }
}

JointSet joints_moved_by(const Rig& rig, std::span<const Constraint> constraints) {
  JointSet joints;
  for (const Constraint& constraint : constraints) {
    joints.set(constraint.joint).set(constraint.upper);
    if (constraint.kind != Kind::kLook) joints.set(constraint.middle);
    for (int above = constraint.joint; constraint.kind == Kind::kLook && above > constraint.upper;
         above = rig.joints()[static_cast<std::size_t>(above)].parent)
      joints.set(static_cast<std::size_t>(above));
  }
  const std::span<const Constraint> feet = plants_in(constraints);
  const int hips = feet.empty() ? kNoParent : hips_of(rig, feet);
  if (hips != kNoParent) joints.set(static_cast<std::size_t>(hips));
  return joints;
}

void mix(std::span<const Constraint> from, std::span<const Constraint> to, float share,
         std::vector<Constraint>& out) {
  out.clear();
  while (!from.empty() || !to.empty()) {
    const bool in_from =
        to.empty() || (!from.empty() && from.front().order() <= to.front().order());
    const bool in_to = from.empty() || (!to.empty() && to.front().order() <= from.front().order());
    if (in_from && in_to) {
      out.push_back(mixed(from.front(), to.front(), share));
    } else {
      out.emplace_back(in_from ? from.front() : to.front()).weight *= in_from ? 1 - share : share;
    }
    from = from.subspan(in_from ? 1 : 0);
    to = to.subspan(in_to ? 1 : 0);
  }
}

}  // namespace posewire::anim
