#include "common/codec/steering.h"

#include <algorithm>

namespace posewire::codec {
namespace {

// The part of the budget that a steered joint likes its pivot to be within. It needs the remainder
// for its own rounding.
constexpr float kHandOver = 0.75F;

// How much a joint minds its own probes when it aims at its children.
constexpr float kProbeWeight = 4;

// A joint starts with the longest step that moves no point by more than this many budgets.
constexpr float kLongestMove = 1.25F;

constexpr int kRefinements = 3;

// Where a turn takes a point, less the point. Precise for small turns.
glm::vec3 displacement(const glm::quat& turn, const glm::vec3& point) {
  const glm::vec3 axis(turn.x, turn.y, turn.z);
  const glm::vec3 across = 2.0F * glm::cross(axis, point);
  return turn.w * across + glm::cross(axis, across);
}

// The same drift, seen from a space that is turned by `rotation`.
Drift seen_from(const glm::quat& rotation, const Drift& drift) {
  const glm::quat back = glm::conjugate(rotation);
  const glm::vec3 axis(drift.turn.x, drift.turn.y, drift.turn.z);
  return {drift.offset + displacement(back, drift.offset),
          {drift.turn.w, axis + displacement(back, axis)}};
}

class Steering {
 public:
  Steering(const Geometry& geometry, const anim::Pose& pose, float budget,
           std::span<JointPlan> plans)
      : geometry_(geometry), pose_(pose), budget_(budget), plans_(plans) {}

  bool visit(std::size_t joint, const Drift& parent) {
    JointPlan& plan = plans_[joint];
    const Bone& bone = geometry_.bones[joint];
    Drift drift{parent.offset + displacement(parent.turn, plan.pivot), parent.turn};
    if (plan.steer_translation && !steer_translation(joint, drift)) return false;

    const glm::quat truth = to_rotation(bone.to_bone * to_vector(pose_.joint(joint).rotation));
    plan.drift = seen_from(bone.rest * truth, drift);
    // The rotation that would leave this joint's axes with no error at all.
    const glm::quat ideal = truth * glm::conjugate(plan.drift.turn);
    if (plan.steer_rotation) return steer_rotation(joint, ideal);
    if (!plan.exact_rotation) plan.drift.turn = glm::conjugate(ideal) * held_rotation(joint);
    return true;
  }

 private:
  enum class Fit : std::uint8_t { kOutside, kTight, kGood };

  glm::quat held_rotation(std::size_t joint) const {
    const Cell& cell = plans_[joint].rotation;
    if (cell.state == Cell::kIdentity) return to_rotation(geometry_.bones[joint].to_bone[3]);
    return geometry_.grids[joint].rotation.halved(cell.exponent).rotation(cell.value);
  }

  bool steer_translation(std::size_t joint, Drift& drift) {
    JointPlan& plan = plans_[joint];
    const glm::mat3& slide = geometry_.bones[joint].slide;
    const glm::vec3 truth = pose_.joint(joint).translation;
    const glm::vec3 correction = (glm::conjugate(drift.turn) * drift.offset) * slide;
    const glm::vec3 wanted =
        truth - geometry_.rig->joints()[joint].rest.translation - correction / plan.parent_gain;
    const float step = geometry_.grids[joint].translation_step;
    const float room = budget_ - plan.slack - chord(drift.turn) * plan.lever;
    const int first = halvings(step * std::abs(plan.parent_gain) / (kHandOver * budget_));
    const int last = std::min(first + kRefinements, Cell::kMaxExponent);
    for (int exponent = first; exponent <= last; ++exponent) {
      plan.translation = {.exponent = static_cast<std::int8_t>(exponent),
                          .state = Cell::kMoving,
                          .value = nearest(wanted * (power_of_two(exponent) / step))};
      const glm::vec3 moved = geometry_.translation(joint, plan.translation) - truth;
      const glm::vec3 offset = drift.offset + drift.turn * (slide * moved * plan.parent_gain);
      if (glm::length(offset) <= room) {
        drift.offset = offset;
        return true;
      }
    }
    return false;
  }

  bool steer_rotation(std::size_t joint, const glm::quat& ideal) {
    JointPlan& plan = plans_[joint];
    const RotationGrid& coarse = geometry_.grids[joint].rotation;
    glm::vec3 pull(0);
    float inertia = kProbeWeight * plan.radius * plan.radius;
    float move = coarse.swing_step * plan.radius;
    for (const std::size_t index : geometry_.bones[joint].children) {
      const JointPlan& child = plans_[index];
      pull += child.pivot;
      inertia += child.distance * child.distance;
      move = std::max(move, coarse.swing_step * child.distance + coarse.twist_step * child.lever);
    }
    // The small turn that best brings the children back to their places, by least squares.
    glm::vec3 half_turn = glm::cross(plan.drift.offset, pull) * (0.5F / inertia);
    float squared = glm::dot(half_turn, half_turn);
    if (constexpr float kMost = 0.01F; squared > kMost) {
      half_turn *= std::sqrt(kMost / squared);
      squared = kMost;
    }
    const glm::quat aim(1 - squared * (0.5F + squared * (0.125F + squared * 0.0625F)), half_turn);
    const glm::quat wanted = ideal * aim;

    const int first = std::max(0, halvings(4 * move / (kLongestMove * budget_)));
    const int last = std::min(first + kRefinements, coarse.finest());
    for (int exponent = first; exponent <= last; ++exponent) {
      const RotationGrid grid = coarse.halved(exponent);
      for (unsigned detours = 0; detours < 8; ++detours) {
        const RotationGrid::Rounded rounded = grid.round(wanted, detours);
        plan.drift.turn = aim * rounded.error;
        if (fit(joint) < (exponent > first ? Fit::kTight : Fit::kGood)) continue;
        plan.rotation = {.exponent = static_cast<std::int8_t>(exponent),
                         .state = Cell::kMoving,
                         .value = rounded.steps};
        return true;
      }
    }
    return false;
  }

  // Judges a joint's drift by its own probes and by what its children need.
  Fit fit(std::size_t joint) const {
    const JointPlan& plan = plans_[joint];
    const float turn = chord(plan.drift.turn);
    if (!within(plan.drift.offset, budget_ - turn * plan.radius) && !probes_fit(joint)) {
      return Fit::kOutside;
    }
    Fit result = Fit::kGood;
    for (const std::size_t index : geometry_.bones[joint].children) {
      const JointPlan& child = plans_[index];
      const glm::vec3 offset = plan.drift.offset + displacement(plan.drift.turn, child.pivot);
      const float room = budget_ - child.slack - turn * child.lever;
      if (!within(offset, room)) return Fit::kOutside;
      if (child.steer_rotation && !within(offset, kHandOver * budget_)) result = Fit::kTight;
    }
    return result;
  }

  // The six probes one by one, for when the sphere around them does not fit.
  bool probes_fit(std::size_t joint) const {
    const JointPlan& plan = plans_[joint];
    const Bone& bone = geometry_.bones[joint];
    const glm::quat& turn = plan.drift.turn;
    const glm::vec3 offset =
        bone.to_joint * (plan.drift.offset + displacement(turn, bone.origin * plan.gain));
    const glm::vec3 axis = bone.to_joint * glm::vec3(turn.x, turn.y, turn.z);
    const float diameter = 2 * kProbe * std::max(std::abs(plan.gain), 1.0F);
    // For each axis: the square of how far its probes move, and how much of that is along `offset`.
    const float sine_squared = glm::dot(axis, axis);
    const glm::vec3 moved = (sine_squared - axis * axis) * (diameter * diameter);
    const glm::vec3 along = (turn.w * glm::cross(offset, axis) + axis * glm::dot(axis, offset) -
                             offset * sine_squared) *
                            diameter;
    return glm::dot(offset, offset) + largest_magnitude(moved + 2.0F * glm::abs(along)) <=
           budget_ * budget_;
  }

  static bool within(const glm::vec3& offset, float room) {
    return glm::dot(offset, offset) <= room * std::abs(room);
  }

  const Geometry& geometry_;
  const anim::Pose& pose_;
  float budget_;
  std::span<JointPlan> plans_;
};

}  // namespace

bool steer(const Geometry& geometry, const anim::Pose& pose, const Drift& root, float budget,
           std::span<JointPlan> plans) {
  if (!(budget > 0)) return false;
  Steering steering(geometry, pose, budget, plans);
  for (std::size_t joint = 0; joint < plans.size(); ++joint) {
    if (!plans[joint].leads_to_steering) continue;
    const int parent = geometry.bones[joint].parent;
    const Drift& above =
        parent == anim::kNoParent ? root : plans[static_cast<std::size_t>(parent)].drift;
    if (!steering.visit(joint, above)) return false;
  }
  return true;
}

}  // namespace posewire::codec
