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

// One joint alone, and the space that its animated transform acts in.
ModelJoint model_joint(const Rig& rig, const Pose& pose, std::size_t joint);
ModelJoint space_of(const Rig& rig, const Pose& pose, std::size_t joint);
// A turn in model space as it is within a space, which may be scaled or mirrored.
glm::quat turn_within(const ModelJoint& space, const glm::quat& turn);
bool is_below(const Rig& rig, std::size_t joint, std::size_t ancestor);

// What is at `offset` from a joint, along its axes, or for kNoParent from the root.
Placement place_on(const Rig& rig, const Placement& root, const Pose& pose, int joint,
                   const Placement& offset = {});

WorldTransform to_world(const Placement& root, const ModelJoint& joint);

}  // namespace posewire::anim
