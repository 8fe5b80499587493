#include "common/anim/eval/model_pose.h"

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

WorldTransform to_world(const Placement& root, const ModelJoint& joint) {
  // What is left of the basis once the rotation is taken out has the scale on its diagonal.
  const glm::mat3 axes = glm::mat3_cast(joint.rotation);
  return {to_plain(root.position + glm::dvec3(root.rotation * joint.position)),
          to_plain(root.rotation * joint.rotation),
          {glm::dot(axes[0], joint.basis[0]), glm::dot(axes[1], joint.basis[1]),
           glm::dot(axes[2], joint.basis[2])}};
}

}  // namespace posewire::anim
