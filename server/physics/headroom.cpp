#include "server/physics/headroom.h"

#include <algorithm>

#include "server/physics/scenery.h"

namespace posewire::physics {
namespace {

// A pose in the world.
struct Figure {
  Figure(const Placement& placement, std::span<const anim::ModelJoint> model,
         const anim::JointSet& part)
      : root{placement.position, widen(placement.rotation)}, joints(model) {
    Bounds bounds;
    for (std::size_t joint = 0; joint < joints.size(); ++joint) {
      if (!part[joint]) continue;
      const Vector place = root * Vector(joints[joint].position);
      if (place.y > bounds.high.y) peak = place;
      bounds.add(place);
    }
    // About two stairs, for a body that lies on them with its highest joint low.
    constexpr double kStepShare = 0.25;
    ceiling = peak.y + kStepShare * glm::distance(bounds.low, bounds.high);
  }

  Vector underside(std::size_t joint, const Vector& point, double radius) const {
    return root * (frame_of(joints[joint]) * point) - Vector(0, radius, 0);
  }

  Frame root;
  std::span<const anim::ModelJoint> joints;
  Vector peak{0};      // Its highest joint, which is taken to be in the open.
  double ceiling = 0;  // No floor is looked for above this.
};

double depth_of(const Vector& point, const Figure& figure, const Environment& environment) {
  const double depth = std::max(0.0, environment.ground.value_or(point.y) - point.y);
  const Scenery* scenery = environment.scenery;
  const double distance = glm::distance(figure.peak, point);
  if (scenery == nullptr || scenery->empty() || !(distance > 0)) return depth;
  // What is in sight of the peak is under a roof at most, and not under a floor.
  if (!scenery->cast(figure.peak, (point - figure.peak) / distance, distance)) return depth;
  const double drop = figure.ceiling - point.y;
  const auto floor = scenery->cast({point.x, figure.ceiling, point.z}, {0, -1, 0}, drop);
  return floor && floor->distance > 0 ? std::max(depth, drop - floor->distance) : depth;
}

}  // namespace

Headroom::Headroom(const anim::Rig& rig, std::span<const JointSettings> settings,
                   const anim::Pose& pose)
    : rig_(&rig), animated_(rig.joints().size()), blended_(rig.joints().size()) {
  anim::local_to_model(rig, pose, blended_);
  solids_ = make_solids(rig, blended_, settings);
}

glm::vec3 Headroom::lift(const Environment& environment, const Placement& root, std::size_t top,
                         const anim::Pose& animated, const anim::Pose& blended) {
  anim::local_to_model(*rig_, animated, animated_);
  anim::local_to_model(*rig_, blended, blended_);
  const anim::JointSet part = rig_->with_subtrees(anim::JointSet().set(top));
  const Figure wanted(root, animated_, part);
  const Figure shown(root, blended_, part);
  double height = 0;
  for (std::size_t joint = top; joint < solids_.size(); ++joint) {
    const Solid& solid = solids_[joint];
    if (!part[joint] || solid.carrier) continue;
    for (const Vector& point : solid.points) {
      const double depth =
          depth_of(shown.underside(joint, point, solid.radius), shown, environment);
      if (depth <= height) continue;
      const Vector goal = wanted.underside(joint, point, solid.radius);
      height = std::max(height, depth - depth_of(goal, wanted, environment));
    }
  }
  const anim::Joint& joint = rig_->joints()[top];
  const glm::mat3 seat =
      (joint.parent == anim::kNoParent ? glm::mat3(1) : blended_[joint.parent].basis) *
      glm::mat3_cast(joint.pre.rotation);
  const glm::vec3 offset = glm::inverse(seat) * (glm::conjugate(root.rotation) *
                                                 glm::vec3(0, static_cast<float>(height), 0));
  return in_range(blended.joint(top).translation + offset) ? offset : glm::vec3(0);
}

}  // namespace posewire::physics
