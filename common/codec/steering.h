// The closed loop: from the root down, each moving joint is rounded so as to make up for the error
// above it, and the result is checked.
#pragma once

#include <span>

#include "common/anim/pose.h"
#include "common/codec/geometry.h"

namespace posewire::codec {

// How a decoded bone space differs from the true one, seen from the true one.
struct Drift {
  glm::vec3 offset{0};  // In metres.
  glm::quat turn = kNoRotation;
};

// One joint of the pose that is being quantised. Lengths are metres of model space.
struct JointPlan {
  // Found from the root down.
  glm::vec3 pivot;    // In the parent's bone space, scaled as the parent is.
  float distance;     // From the parent's pivot to this one's, at most.
  float parent_gain;  // How much the joints above enlarge; negative where they mirror.
  float gain;         // The same with this joint's own scale.
  float radius;       // From the pivot to the joint's own probes, at most.
  float unevenness;   // Of its scale, relative to the largest axis.
  bool rigid;         // Its scale and all those above are uniform, and not near zero.

  // Found from the leaves up.
  float reach;    // From the pivot to any probe of the subtree, at most.
  float reserve;  // The most that rounded scales and held translations here and below add up to.
  float lever;    // From the pivot to the points that no joint here or below can put right.
  float slack;    // The error that held rotations already give those points.
  bool steer_rotation;
  bool steer_translation;
  bool leads_to_steering;  // This joint or one below is steered.

  // A cell for a channel at rest is Cell{}. Channel numbers are filled in last.
  Cell rotation;
  Cell translation;
  Cell scale;
  bool exact_rotation;  // The receiver has its own.
  Drift drift;
};

// Fills in the cells of the steered channels. False if some point would be further than `budget`
// metres from its place, which leaves those cells meaningless.
[[nodiscard]] bool steer(const Geometry& geometry, const anim::Pose& pose, const Drift& root,
                         float budget, std::span<JointPlan> plans);

}  // namespace posewire::codec
