#include "server/content/formats/export/box_meshes.h"

#include <algorithm>
#include <cmath>

#include "common/anim/eval/model_pose.h"

namespace posewire::formats::gltf {
namespace {

// The joints that some clip moves away from their parent, such as hips below a root on the floor.
// A bar to one of those would point at nothing.
anim::JointSet travelling_joints(const anim::Rig& rig,
                                 std::span<const anim::Bundle::NamedClip> clips) {
  anim::JointSet travelling;
  for (const auto& [name, clip] : clips) {
    for (const anim::JointCurves& curves : clip->joints) {
      const auto index = rig.find_joint(curves.joint);
      if (!index) continue;
      const anim::Joint& joint = rig.joints()[*index];
      const float slack = glm::length(anim::local_transform(joint, joint.rest).translation) / 10;
      for (int axis = 0; axis < 3; ++axis) {
        for (const float value : curves.translation[static_cast<std::size_t>(axis)].values) {
          if (std::abs(value - joint.rest.translation[axis]) > slack) travelling.set(*index);
        }
      }
    }
  }
  return travelling;
}

// How thick a bar is at most, in each joint's own space: a fortieth of the skeleton's size.
std::vector<float> thicknesses(const anim::Rig& rig) {
  std::vector<anim::ModelJoint> model(rig.joints().size());
  anim::local_to_model(rig, rig.rest_pose(), model);
  glm::vec3 low = model.front().position;
  glm::vec3 high = low;
  for (const anim::ModelJoint& joint : model) {
    low = glm::min(low, joint.position);
    high = glm::max(high, joint.position);
  }
  const float thickness = high == low ? 0.2F : glm::distance(low, high) / 40;
  std::vector<float> own;
  for (const anim::ModelJoint& joint : model) {
    const float scaled = thickness / glm::length(joint.basis[1]);
    own.push_back(in_range(scaled) ? scaled : 0);
  }
  return own;
}

// A rotation that takes +Y to a direction.
glm::quat pointing(const glm::vec3& direction) {
  const glm::vec3 unit = glm::normalize(direction);
  if (unit.y < -0.99999F) return {0, 1, 0, 0};
  return glm::normalize(glm::quat(1 + unit.y, unit.z, 0, -unit.x));
}

void add_bones(const anim::Rig& rig, const anim::JointSet& travelling, std::vector<Mesh>& meshes) {
  const std::span<const anim::Joint> joints = rig.joints();
  const std::vector<float> thickest = thicknesses(rig);
  for (std::size_t index = 0; index < joints.size(); ++index) {
    const anim::Joint& joint = joints[index];
    const glm::vec3 bone = anim::local_transform(joint, joint.rest).translation;
    const float length = glm::length(bone);
    const auto parent = static_cast<std::size_t>(joint.parent);
    const bool attached = joint.parent != anim::kNoParent && !travelling[index];
    if (attached && length <= 1e-3F * thickest[parent]) continue;  // It is where its parent is.
    if (!joint.box) {
      const float side = attached ? std::min(thickest[index], length / 3) : thickest[index];
      meshes[index].add_box(glm::vec3(1.25F * side), {});
    }
    if (attached && !joints[parent].box && in_range(length)) {
      const float side = std::min(thickest[parent], length / 3);
      meshes[parent].add_box({side, length, side}, {bone / 2.0F, pointing(bone)});
    }
  }
}

}  // namespace

void Mesh::add_box(const glm::vec3& size, const Rigid& offset) {
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    const float side = face % 2 == 0 ? 1 : -1;
    for (const std::size_t corner : {0U, 1U, 2U, 2U, 1U, 3U}) {
      indices.push_back(static_cast<std::uint16_t>(positions.size() + corner));
    }
    glm::vec3 normal(0);
    normal[axis] = side;
    for (int corner = 0; corner < 4; ++corner) {
      glm::vec3 point = normal;
      point[(axis + 1) % 3] = corner % 2 == 0 ? -side : side;
      point[(axis + 2) % 3] = corner < 2 ? -1 : 1;
      positions.push_back(offset.translation + offset.rotation * (point * size / 2.0F));
      normals.push_back(glm::normalize(offset.rotation * normal));
    }
  }
}

std::vector<Mesh> box_meshes(const anim::Rig& rig, std::span<const anim::Bundle::NamedClip> clips) {
  std::vector<Mesh> meshes(rig.joints().size());
  std::size_t boxes = 0;
  for (std::size_t index = 0; index < meshes.size(); ++index) {
    if (const std::optional<anim::Box>& box = rig.joints()[index].box) {
      meshes[index].add_box(box->size, box->offset);
      meshes[index].color = box->color;
      ++boxes;
    }
  }
  if (4 * boxes < meshes.size()) add_bones(rig, travelling_joints(rig, clips), meshes);
  return meshes;
}

}  // namespace posewire::formats::gltf
