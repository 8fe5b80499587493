// Poses as retargeting sees them: how each joint has turned, in model space, from where it rests.
// That is the same for two rigs that move alike, whatever their bone axes, units and mirrored
// scales.
#pragma once

#include <posewire/result.h>

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "common/anim/bake/bound_clip.h"
#include "common/anim/eval/model_pose.h"

namespace posewire::retarget {

// By joint.
struct Stance {
  std::vector<glm::quat> turns;
  std::vector<glm::vec3>
      shifts;  // Of a joint from its place on its parent, before that has turned.
  std::vector<glm::vec3> pivots;  // The points that they turn about.
};

class Skeleton {
 public:
  explicit Skeleton(const anim::Rig& rig);

  const anim::Rig& rig() const { return *rig_; }
  std::size_t size() const { return rest_.turns.size(); }
  const Stance& rest() const { return rest_; }
  glm::quat parent_turn(const Stance& stance, std::size_t joint) const;

  void read(const anim::Pose& pose, std::vector<anim::ModelJoint>& scratch, Stance& out) const;
  // A joint's animated transform in a stance, with its rest scale.
  Trs local(const Stance& stance, std::size_t joint) const;

  // Works out the pivots from the turns and shifts.
  void place(Stance& stance) const;
  void place(Stance& stance, std::size_t joint) const;
  // Sets a joint's shift so that it is at `pivot`. Its parent must have been placed.
  void move_to(Stance& stance, std::size_t joint, const glm::vec3& pivot) const;

 private:
  const anim::Rig* rig_;
  Stance rest_;
  // From the space of each joint's animated transform to the model's, at rest.
  std::vector<glm::mat3> bases_;
  std::vector<glm::mat3> axes_;  // The same without scale, but for its sign.
};

// A clip on its own rig, at the times between which it is close to straight.
class Take {
 public:
  static Result<Take> of(const Skeleton& skeleton, const anim::Clip& clip);

  const anim::Clip& clip() const { return bound_->clip(); }
  const anim::JointCurves* curves(std::size_t joint) const { return bound_->joint_curves(joint); }
  bool turns(std::size_t joint) const;
  bool shifts(std::size_t joint) const;
  std::span<const float> times() const;

  // It lasts until the next call.
  const Stance& at(float time);

 private:
  Take(const Skeleton& skeleton, std::shared_ptr<const anim::BoundClip> bound)
      : skeleton_(&skeleton), bound_(std::move(bound)), pose_(skeleton.rig().rest_pose()) {}

  const Skeleton* skeleton_;
  std::shared_ptr<const anim::BoundClip> bound_;
  anim::Pose pose_;
  std::vector<anim::ModelJoint> scratch_;
  Stance stance_;
};

// The joints that a new clip keys.
struct Keyed {
  anim::JointSet turned;
  anim::JointSet shifted;
};

// Curves for a skeleton, from the stance that `pose` makes of each of a take's.
Result<std::vector<anim::JointCurves>> write_curves(
    Take& take, const Skeleton& skeleton, const Keyed& keyed,
    const std::function<void(const Stance& from, Stance& to)>& pose);

// The joint's entry, which is added if there is none.
anim::JointCurves& curves_for(std::vector<anim::JointCurves>& joints, const std::string& name);
// Makes a curve `factor` times itself.
void multiply(anim::ScalarCurve& curve, float factor);

}  // namespace posewire::retarget
