// From animated transforms to places relative to the parent, the character and the world.
#pragma once

#include <span>

#include "common/anim/data/pose.h"
#include "common/anim/data/rig.h"

namespace posewire::anim {

// A joint relative to its character.
struct ModelJoint {
  glm::vec3 position{0};
  glm::quat rotation =
      kNoRotation;     // The product of the rotations above it, whatever their scales.
  glm::mat3 basis{1};  // Rotation, scale and shear together: what its children inherit.
};

// pre * animated * post. Exact unless `post` rotates and the scale is not uniform.
Trs local_transform(const Joint& joint, const Trs& animated);

// The joint whose transform relative to `parent` is `local`.
ModelJoint child_of(const ModelJoint& parent, const Trs& local);

// `out` has one element for each joint of the rig.
void local_to_model(const Rig& rig, const Pose& pose, std::span<ModelJoint> out);

WorldTransform to_world(const Placement& root, const ModelJoint& joint);

}  // namespace posewire::anim
