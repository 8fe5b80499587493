#include "common/codec/v1/geometry.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

namespace posewire::codec {
namespace {

// Everything here that leads to a JointGrid is part of the format, and frozen. A frame holds only
// counts of steps, and the decoder works out their size with this same code: 0.62 for 0.6 on one
// side is 23 mm of error at a tolerance of 1 mm.

// How far one step moves a point, in tolerances. They were chosen for the fewest bytes, since the
// quantiser checks what it gets and halves a step that is too long.
constexpr float kLeafStep = 0.95F;
constexpr float kProbeStep = 0.65F;
constexpr float kChildStep = 0.6F;
constexpr float kTranslationStep = 0.4F;

// In radians. A loose tolerance should still look like the pose.
constexpr float kLongestTurn = 0.25F;

constexpr std::size_t kBlock = anim::Pose::kLanes;

// Where a child turns, in the space that its parent's rotation and scale act on.
glm::vec3 rest_pivot(const anim::Joint& parent, const anim::Joint& child) {
  return (parent.post * child.pre * Rigid{child.rest.translation}).translation;
}

// Takes Y along `direction`, by way of the nearest axis so that hinges keep to one value of a cell.
glm::quat bone_axes(const glm::vec3& direction) {
  if (largest_magnitude(direction) < 1.1e-5F) return kNoRotation;
  const glm::vec3 unit = glm::normalize(direction);
  // Uneven weights keep diagonal bones clear of a tie, which rounding could break either way.
  const glm::vec3 weight = glm::abs(unit) * glm::vec3(0.9871F, 1, 0.9743F);
  const float half = std::sqrt(0.5F);
  int axis = 1;
  glm::quat to_axis = kNoRotation;
  if (weight.x > std::max(weight.y, weight.z)) {
    axis = 0;
    to_axis = {half, 0, 0, -half};
  } else if (weight.z > weight.y) {
    axis = 2;
    to_axis = {half, half, 0, 0};
  }
  glm::vec3 from(0);
  from[axis] = 1;
  const glm::vec3 to = unit[axis] < 0 ? -unit : unit;
  return glm::normalize(glm::quat(1 + to[axis], glm::cross(from, to))) * to_axis;
}

// The matrix of q -> before * q * after.
QuadMatrix sandwich(const glm::quat& before, const glm::quat& after) {
  const auto column = [&](Quad q) { return to_quad(before * to_rotation(q) * after); };
  return {column(Quad{1, 0, 0, 0}), column(Quad{0, 1, 0, 0}), column(Quad{0, 0, 1, 0}),
          column(Quad{0, 0, 0, 1})};
}

QuadMatrix matrix_of(const Rigid& rigid) {
  const glm::mat3 axes = glm::mat3_cast(rigid.rotation);
  return {to_quad(axes[0]), to_quad(axes[1]), to_quad(axes[2]), to_quad(rigid.translation)};
}

// `gain` is the joint's scale in model space.
RotationGrid rotation_grid(const Geometry& geometry, const Bone& bone, float gain) {
  const float probe = kProbe * std::max(gain, 1.0F);
  const float probe_step = bone.children.empty() ? kLeafStep : kProbeStep;
  const auto off_axis = [](Quad v) { return std::sqrt(v[0] * v[0] + v[2] * v[2]); };
  float swing_lever = (probe + gain * bone.origin_distance) / probe_step;
  float twist_lever = (probe + gain * off_axis(bone.origin)) / probe_step;
  for (const std::size_t index : bone.children) {
    const Bone& child = geometry.bones[index];
    const Quad pivot =
        child.to_pivot.times(to_quad(geometry.grids[index].rest_translation)) + child.to_pivot.w;
    swing_lever = std::max(swing_lever, gain * child.length / kChildStep);
    twist_lever = std::max(twist_lever, gain * off_axis(pivot) / kChildStep);
  }
  const auto step = [&](float lever) {
    return std::clamp(geometry.tolerance / lever, 1e-6F, kLongestTurn) / 4;
  };
  return {step(swing_lever), step(twist_lever)};
}

void set_from_bone(Geometry& geometry, std::size_t joint, const QuadMatrix& matrix) {
  auto& columns = geometry.rotation_blocks[joint / kBlock].from_bone;
  for (std::size_t row = 0; row < 4; ++row) {
    columns[0][row][joint % kBlock] = matrix.x[row];
    columns[1][row][joint % kBlock] = matrix.y[row];
    columns[2][row][joint % kBlock] = matrix.z[row];
    columns[3][row][joint % kBlock] = matrix.w[row];
  }
}

void place_bones(Geometry& geometry) {
  const std::span<const anim::Joint> joints = geometry.rig->joints();
  std::vector<Rigid> in_bone(joints.size());  // Each joint's space, in its own bone space.
  for (std::size_t index = 0; index < joints.size(); ++index) {
    const anim::Joint& joint = joints[index];
    Bone& bone = geometry.bones[index];
    glm::vec3 direction = joint.post.translation;
    for (const std::size_t child : bone.children) direction += rest_pivot(joint, joints[child]);
    const glm::quat axes = bone_axes(direction);
    const glm::quat rest = glm::normalize(joint.rest.rotation) * axes;
    in_bone[index] = Rigid{{}, glm::conjugate(axes)} * joint.post;

    const Rigid above = bone.parent == Bone::kRoot ? Rigid{} : in_bone[bone.parent];
    const Rigid pre = above * joint.pre;
    const glm::vec3 pivot = (pre * Rigid{joint.rest.translation}).translation;
    set_from_bone(geometry, index, sandwich(rest, glm::conjugate(axes)));
    geometry.grids[index].rest_translation = joint.rest.translation;
    bone.length = glm::length(pivot);
    bone.bent_length = glm::length(above.translation) + glm::distance(above.translation, pivot);
    bone.origin_distance = glm::length(joint.post.translation);
    bone.to_bone = sandwich(glm::conjugate(rest), axes);
    bone.to_pivot = matrix_of(pre);
    bone.to_joint = matrix_of({{}, glm::conjugate(in_bone[index].rotation)});
    bone.rest = to_quad(glm::normalize(pre.rotation * rest));
    bone.origin = to_quad(in_bone[index].translation);
  }
}

void choose_steps(Geometry& geometry) {
  struct Chain {
    float gain = 1;
    float length = 0;
    bool even = true;
  };
  const std::span<const anim::Joint> joints = geometry.rig->joints();
  std::vector<Chain> chains(joints.size());
  for (std::size_t index = 0; index < joints.size(); ++index) {
    const Bone& bone = geometry.bones[index];
    const Trs& rest = joints[index].rest;
    const Chain above = bone.parent == Bone::kRoot ? Chain{} : chains[bone.parent];
    const float size = largest_magnitude(rest.scale);
    const float gain = std::min(above.gain * size, 1e9F);
    const float length = above.length + above.gain * (above.even ? bone.length : bone.bent_length);
    const bool even = largest_magnitude(rest.scale - rest.scale.x) <= 1e-5F * size;
    chains[index] = {gain, length, above.even && even};
    geometry.reach = std::max(geometry.reach,
                              length + gain * bone.origin_distance + kProbe * std::max(gain, 1.0F));
    const RotationGrid grid = geometry.grids[index].rotation = rotation_grid(geometry, bone, gain);
    geometry.rotation_blocks[index / kBlock].swing_step[index % kBlock] = grid.swing_step;
    geometry.rotation_blocks[index / kBlock].twist_step[index % kBlock] = grid.twist_step;
    geometry.grids[index].translation_step =
        kTranslationStep * geometry.tolerance / std::max(above.gain, 1e-3F);
  }
}

void share_out_chains(Geometry& geometry) {
  const std::vector<Bone>& bones = geometry.bones;
  std::vector<int> longest(bones.size());
  geometry.by_depth.resize(bones.size());
  std::iota(geometry.by_depth.begin(), geometry.by_depth.end(), std::uint16_t{0});
  std::ranges::sort(geometry.by_depth, {},
                    [&](std::size_t joint) { return std::pair(bones[joint].depth, joint); });
  geometry.shares.resize(bones.size());
  for (std::size_t index = bones.size(); index-- > 0;) {
    longest[index] = bones[index].depth;
    for (const std::size_t child : bones[index].children) {
      longest[index] = std::max(longest[index], longest[child]);
    }
    geometry.shares[index] = 1 / static_cast<float>(longest[index]);
  }
  geometry.longest_chain = static_cast<float>(std::ranges::max(longest));
}

}  // namespace

Geometry::Geometry(std::shared_ptr<const anim::Rig> shared_rig, Level rung)
    : rig(std::move(shared_rig)),
      level(rung),
      tolerance(static_cast<float>(tolerance_of(rung))),
      channels(rig->joints().size(), rig->properties().size()),
      grids(rig->joints().size()),
      rotation_blocks(rig->rest_pose().stride() / kBlock),
      bones(rig->joints().size()) {
  for (std::size_t index = 0; index < bones.size(); ++index) {
    const int parent = rig->joints()[index].parent;
    if (parent == anim::kNoParent) continue;
    bones[index].parent = static_cast<std::size_t>(parent);
    bones[index].depth = bones[bones[index].parent].depth + 1;
    bones[bones[index].parent].children.push_back(static_cast<std::uint16_t>(index));
  }
  for (const anim::Property& property : rig->properties()) {
    exact_properties.push_back(property.name == anim::kVisible);
  }
  place_bones(*this);
  choose_steps(*this);
  share_out_chains(*this);
}

}  // namespace posewire::codec
