#include "common/codec/v1/steering.h"

#include <algorithm>
#include <array>
#include <utility>

namespace posewire::codec {
namespace {

using anim::Pose;

// The part of the budget that a steered joint likes its pivot to be within. It needs the remainder
// for its own rounding.
constexpr float kHandOver = 0.75F;

// How much a joint minds its own probes when it aims at its children. With less, a short bone would
// swing wildly to fetch a child back, and fail its own check.
constexpr float kProbeWeight = 4;

// A joint starts with the longest step that moves no point by more than this many budgets.
// Rounding errs by half a step at most, so most first tries pass; longer ones mostly need a search.
constexpr float kLongestMove = 1.25F;

// Each halves the step. A joint that fails at an eighth has no room left, and finer would not help.
constexpr int kRefinements = 3;

bool within(Quad offset, float room) {
  return dot(offset, offset) <= room * std::abs(room);
}

class Steering {
 public:
  Steering(const Geometry& geometry, const Pose& pose, const anim::JointSet* only, float budget,
           Plan& plan, std::span<Cell> rotations)
      : geometry_(geometry),
        pose_(pose),
        only_(only),
        budget_(budget),
        per_longest_move_(4 / (kLongestMove * budget)),
        plan_(plan),
        rotations_(rotations) {}

  // One joint's arithmetic is a long wait for square roots and quotients. Taking several through
  // each stage in turn lets the processor overlap them.
  bool run() {
    for (const std::size_t joint : geometry_.by_depth) {
      if (plan_.leads[joint] == 0) continue;
      if (waiting_count_ == waiting_.size() || geometry_.bones[joint].depth != waiting_depth_) {
        if (!round_waiting()) return false;
        waiting_depth_ = geometry_.bones[joint].depth;
      }
      if (!visit(joint)) return false;
    }
    return round_waiting();
  }

 private:
  enum class Fit : std::uint8_t { kOutside, kTight, kGood };

  // A rotation that is ready to be rounded.
  struct Target {
    Quad wanted;
    Quad aim;  // The turn of the joint's drift if it got just that.
    std::size_t joint;
    int exponent;
  };

  bool visit(std::size_t joint) {
    const Bone& bone = geometry_.bones[joint];
    const Drift& above = plan_.drift[bone.parent];
    Quad offset = above.offset + displacement(above.turn, pivot(joint));
    if (plan_.steered_translation[joint] != 0 && !steer_translation(joint, above.turn, offset)) {
      return false;
    }

    const Quad truth = bone.turn(pose_, joint);
    const Quad back = conjugate(compose(bone.rest, truth));
    Drift& drift = plan_.drift[joint];
    drift = {offset + displacement(back, offset), above.turn + displacement(back, above.turn)};
    // The rotation that would leave this joint's axes with no error at all.
    const Quad ideal = compose(truth, conjugate(drift.turn));
    if (plan_.steered[joint] != 0) {
      waiting_[waiting_count_++] = target_for(joint, ideal);
    } else if (only_ == nullptr || (*only_)[joint]) {
      drift.turn = compose(conjugate(ideal), held_rotation(joint));
    }
    return true;
  }

  Quad pivot(std::size_t joint) const {
    return geometry_.bones[joint].to_pivot.times(pose_.row(Pose::kTx)[joint],
                                                 pose_.row(Pose::kTy)[joint],
                                                 pose_.row(Pose::kTz)[joint], 1) *
           plan_.parent_gain[joint];
  }

  Quad held_rotation(std::size_t joint) const {
    const Cell& cell = rotations_[joint];
    if (cell.state == Cell::kIdentity) return geometry_.bones[joint].to_bone.w;
    return geometry_.grids[joint].rotation.halved(cell.exponent).rotation(cell.value);
  }

  // Moves the pivot back to its place, as nearly as the grid allows.
  bool steer_translation(std::size_t joint, Quad turn, Quad& offset) {
    Cell& cell = plan_.translations[static_cast<std::size_t>(plan_.steered_translation[joint] - 1)];
    const QuadMatrix& slide = geometry_.bones[joint].to_pivot;
    const float gain = plan_.parent_gain[joint];
    const glm::vec3 truth = pose_.joint(joint).translation;
    const Quad astray = (offset + displacement(conjugate(turn), offset)) / gain;
    const glm::vec3 wanted =
        truth - geometry_.grids[joint].rest_translation -
        glm::vec3(dot(astray, slide.x), dot(astray, slide.y), dot(astray, slide.z));
    const float step = geometry_.grids[joint].translation_step;
    const float room = budget_ - plan_.slack[joint] - chord(turn) * plan_.lever[joint];
    const int first = halvings(step * std::abs(gain) / (kHandOver * budget_));
    const int last = std::min(first + kRefinements, Cell::kMaxExponent);
    for (int exponent = first; exponent <= last; ++exponent) {
      cell.exponent = static_cast<std::int8_t>(exponent);
      cell.value = nearest(wanted * (power_of_two(exponent) / step));
      const glm::vec3 change = geometry_.grids[joint].translation(cell) - truth;
      const Quad moved = slide.times(to_quad(change)) * gain;
      const Quad result = offset + moved + displacement(turn, moved);
      if (within(result, room)) {
        offset = result;
        return true;
      }
    }
    return false;
  }

  Target target_for(std::size_t joint, Quad ideal) {
    const RotationGrid& coarse = geometry_.grids[joint].rotation;
    const float radius = plan_.radius[joint];
    Quad pull{};
    float inertia = kProbeWeight * radius * radius;
    float move = coarse.swing_step * radius;
    for (const std::size_t child : geometry_.bones[joint].children) {
      const float distance = plan_.distance[child];
      plan_.pivot[child] = pivot(child);
      pull += plan_.pivot[child];
      inertia += distance * distance;
      move = std::max(move, coarse.swing_step * distance + coarse.twist_step * plan_.lever[child]);
    }
    // The small turn that best brings the children back to their places, by least squares.
    Quad aim = cross(plan_.drift[joint].offset, pull * (0.5F / inertia));
    float squared = dot(aim, aim);
    // At most 3.6 degrees, within which the series below gives a unit quaternion.
    if (constexpr float kMost = 0.001F; squared > kMost) [[unlikely]] {
      aim *= std::sqrt(kMost / squared);
      squared = kMost;
    }
    aim += Quad{0, 0, 0, 1} * (1 - squared * (0.5F + squared * 0.125F));
    return {compose(ideal, aim), aim, joint,
            std::clamp(halvings(move * per_longest_move_), 0, coarse.finest())};
  }

  bool round_waiting() {
    const std::span<const Target> targets(waiting_.data(), std::exchange(waiting_count_, 0));
    for (const Target& target : targets) round(target, target.exponent, 0);
    return std::ranges::all_of(targets, [this](const Target& target) {
      return fit(target.joint) == Fit::kGood || search(target);
    });
  }

  void round(const Target& target, int exponent, unsigned detours) {
    const std::size_t joint = target.joint;
    const RotationGrid::Rounded rounded =
        geometry_.grids[joint].rotation.halved(exponent).round(target.wanted, detours);
    plan_.drift[joint].turn = compose(target.aim, rounded.error);
    rotations_[joint] = {static_cast<std::uint16_t>(joint), static_cast<std::int8_t>(exponent),
                         Cell::kMoving, rounded.steps};
  }

  // Tries the neighbours of the nearest rotation, and then finer grids, which cost bytes.
  bool search(const Target& target) {
    const int last =
        std::min(target.exponent + kRefinements, geometry_.grids[target.joint].rotation.finest());
    for (int exponent = target.exponent; exponent <= last; ++exponent) {
      const bool refined = exponent > target.exponent;
      for (unsigned detours = refined ? 0 : 1; detours <= 4; ++detours) {
        round(target, exponent, detours);
        if (fit(target.joint) >= (refined ? Fit::kTight : Fit::kGood)) return true;
      }
    }
    return false;
  }

  // Judges a joint's drift by its own probes and by what its children need.
  Fit fit(std::size_t joint) const {
    if (!probes_fit(joint)) return Fit::kOutside;
    const Drift& drift = plan_.drift[joint];
    const float turn = chord(drift.turn);
    Fit result = Fit::kGood;
    for (const std::size_t child : geometry_.bones[joint].children) {
      const Quad offset = drift.offset + displacement(drift.turn, plan_.pivot[child]);
      if (!within(offset, budget_ - plan_.slack[child] - turn * plan_.lever[child])) {
        return Fit::kOutside;
      }
      if (!within(offset * plan_.steered[child], kHandOver * budget_)) result = Fit::kTight;
    }
    return result;
  }

  bool probes_fit(std::size_t joint) const {
    const Bone& bone = geometry_.bones[joint];
    const Drift& drift = plan_.drift[joint];
    const float gain = plan_.gain[joint];
    Quad at_origin = drift.offset;
    if (bone.origin_distance > 0) at_origin += displacement(drift.turn, bone.origin * gain);
    const Quad offset = bone.to_joint.times(at_origin);
    const Quad axis = bone.to_joint.times(drift.turn);
    const float diameter = 2 * kProbe * std::max(std::abs(gain), 1.0F);
    // For each axis: the square of how far its two probes move, and that move times `offset`.
    const float sine_squared = dot(axis, axis);
    const Quad moved = (sine_squared - axis * axis) * (diameter * diameter);
    const Quad along =
        drift.turn[3] * cross(offset, axis) + axis * dot(axis, offset) - offset * sine_squared;
    const Quad growth = moved + abs(along) * (2 * diameter);
    return dot(offset, offset) + std::max(std::max(growth[0], growth[1]), growth[2]) <=
           budget_ * budget_;
  }

  const Geometry& geometry_;
  const Pose& pose_;
  const anim::JointSet* only_;
  float budget_;
  float per_longest_move_;
  Plan& plan_;
  std::span<Cell> rotations_;
  std::array<Target, 16> waiting_;  // Of one depth, so that none depends on another.
  std::size_t waiting_count_ = 0;
  int waiting_depth_ = 0;
};

}  // namespace

[[gnu::flatten]] bool steer(const Geometry& geometry, const Pose& pose, const anim::JointSet* only,
                            float budget, Plan& plan, std::span<Cell> rotations) {
  return budget > 0 && Steering(geometry, pose, only, budget, plan, rotations).run();
}

}  // namespace posewire::codec
