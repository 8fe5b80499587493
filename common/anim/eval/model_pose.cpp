#include "common/anim/eval/model_pose.h"
#include <cmath>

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

ModelJoint model_joint(const Rig& rig, const Pose& pose, std::size_t joint) {
  const Joint& own = rig.joints()[joint];
  const Trs local = local_transform(own, pose.joint(joint));
  if (own.parent == kNoParent) return child_of({}, local);
  return child_of(model_joint(rig, pose, static_cast<std::size_t>(own.parent)), local);
}

ModelJoint space_of(const Rig& rig, const Pose& pose, std::size_t joint) {
  const Joint& own = rig.joints()[joint];
  const ModelJoint parent = own.parent == kNoParent
                                ? ModelJoint()
                                : model_joint(rig, pose, static_cast<std::size_t>(own.parent));
  return child_of(parent, {own.pre.translation, own.pre.rotation});
}

glm::quat turn_within(const ModelJoint& space, const glm::quat& turn) {
  const glm::vec3 outer{turn.x, turn.y, turn.z};
  const glm::vec3 inner = glm::transpose(space.basis) * outer;
  const float scale = glm::length(outer) / glm::length(inner);
  if (!std::isnormal(scale)) return kNoRotation;
  return {turn.w, inner * std::copysign(scale, glm::determinant(space.basis))};
}

bool is_below(const Rig& rig, std::size_t joint, std::size_t ancestor) {
  int above = rig.joints()[joint].parent;
  while (above > static_cast<int>(ancestor))
    above = rig.joints()[static_cast<std::size_t>(above)].parent;
  return above == static_cast<int>(ancestor);
}

Placement place_on(const Rig& rig, const Placement& root, const Pose& pose, int joint,
                   const Placement& offset) {
  const ModelJoint on =
      joint == kNoParent ? ModelJoint() : model_joint(rig, pose, static_cast<std::size_t>(joint));
  const glm::vec3 position = on.position + on.rotation * glm::vec3(offset.position);
  return {root.position + glm::dvec3(root.rotation * position),
          glm::normalize(root.rotation * on.rotation * offset.rotation)};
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
