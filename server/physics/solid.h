// The size and weight of each joint of a rig.
#pragma once

#include <span>
#include <vector>

#include "common/anim/eval/model_pose.h"
#include "server/physics/geometry.h"
#include "server/physics/hull.h"
#include "server/physics/settings.h"

namespace posewire::physics {

// Lengths are the world's, along the joint's axes and from its origin.
struct Solid {
  double mass = 0;
  Vector centre{0};
  Matrix gyration{0};          // The inertia about the centre, for each unit of mass.
  std::vector<Vector> points;  // The solid is their hull, grown by `radius`.
  double radius = 0;
  Hull hull;             // The same for the scenery, with a box's corners rounded.
  bool carrier = false;  // It only places the body, as a `root` bone at the feet does.
};

// One for each joint: its flesh, its box, or else a capsule along its bone. A kinematic joint that
// is not among body_joints() has no points and no mass. `model` supplies the scales.
std::vector<Solid> make_solids(const anim::Rig& rig, std::span<const anim::ModelJoint> model,
                               std::span<const JointSettings> settings);

inline Frame frame_of(const anim::ModelJoint& joint) {
  return {joint.position, widen(joint.rotation)};
}

// What is left of a joint's basis without its rotation.
Matrix stretch_of(const anim::ModelJoint& joint);

// In the joint's frame: the way to its furthest child, or else onward from its parent.
Vector bone_of(const anim::Rig& rig, std::size_t joint);

// The point that a joint turns about, in its own unscaled space.
Vector pivot_of(const anim::Joint& joint);

}  // namespace posewire::physics
