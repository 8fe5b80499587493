#include "common/anim/model_pose.h"

#include <cassert>

namespace posewire::anim {

Trs local_transform(const Joint& joint, const Trs& animated) {
  const glm::vec3 inside_pre =
      animated.translation + animated.rotation * (animated.scale * joint.post.translation);
  return {joint.pre.translation + joint.pre.rotation * inside_pre,
          joint.pre.rotation * animated.rotation * joint.post.rotation, animated.scale};
}

ModelJoint child_of(const ModelJoint& parent, const Trs& local) {
  glm::mat3 basis = glm::mat3_cast(local.rotation);
  for (int axis = 0; axis < 3; ++axis) basis[axis] *= local.scale[axis];
  return {parent.position + parent.basis * local.translation, parent.rotation * local.rotation,
          parent.basis * basis};
}

void local_to_model(const Rig& rig, const Pose& pose, std::span<ModelJoint> out) {
  const std::span<const Joint> joints = rig.joints();
  assert(pose.joint_count() == joints.size() && out.size() == joints.size());
  const ModelJoint origin;
  for (std::size_t index = 0; index < joints.size(); ++index) {
    const Joint& joint = joints[index];
    const ModelJoint& parent =
        joint.parent == kNoParent ? origin : out[static_cast<std::size_t>(joint.parent)];
    out[index] = child_of(parent, local_transform(joint, pose.joint(index)));
  }
}

WorldTransform to_world(const Placement& root, const ModelJoint& joint) {
  // What is left of the basis once the rotation is taken out has the scale on its diagonal.
  const glm::mat3 axes = glm::mat3_cast(joint.rotation);
  return {to_plain(root.position + glm::dvec3(root.rotation * joint.position)),
          to_plain(root.rotation * joint.rotation),
          {glm::dot(axes[0], joint.basis[0]), glm::dot(axes[1], joint.basis[1]),
           glm::dot(axes[2], joint.basis[2])}};
}

}  // namespace posewire::anim
