#pragma once

#include <posewire/result.h>

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/anim/data/pose.h"
#include "common/base/limits.h"
#include "common/base/math.h"

namespace posewire::anim {

inline constexpr int kNoParent = -1;
inline constexpr std::string_view kVisible = "visible";  // The property that cuts, never slides.

// A set of one rig's joints, by index.
using JointSet = std::bitset<limits::kJoints>;

// The solid that a file attaches to a joint: drawn by viewers, weighed by physics, hit by rays.
struct Box {
  glm::vec3 size{1};
  Rigid offset;  // Of its centre, in the joint's space.
  glm::vec4 color{0.8F, 0.8F, 0.8F, 1};
  float density = 700;  // Kilograms per cubic metre.
  bool operator==(const Box&) const = default;
};

// The part of a skinned character that a joint moves most: a box, or with a radius the capsule
// around a segment along Y of length `size.y`. Where a rig has any, physics and rays use nothing
// else, so the joints without are its props, capes and control bones.
struct Flesh {
  glm::vec3 size{0};
  Rigid offset;  // Of its centre, in the joint's space.
  float radius = 0;
  float density = Box().density;
  bool operator==(const Flesh&) const = default;
};

// How a joint follows its animated transform; the properties of Roblox's AnimationConstraint.
struct JointDrive {
  bool kinematic = true;
  float linear_strength = 1;
  float linear_damping = 1;
  float angular_strength = 1;
  float angular_damping = 1;
  float max_force = 10'000;
  float max_torque = 10'000;
  bool operator==(const JointDrive&) const = default;
};

// Relative to its parent, a joint is at pre * T * post, where T is what clips animate.
struct Joint {
  std::string name;
  int parent = kNoParent;  // Comes earlier in the rig.
  Trs rest;                // T where nothing animates it.
  Rigid pre;               // Roblox's C0; a MeshCraft pivot.
  Rigid post;              // The inverse of Roblox's C1; the way back from a pivot.
  std::optional<Box> box;
  JointDrive drive;
  std::string bone;   // Which bone of a humanoid it is, by VRM's name, if a file or a set has said.
  std::string alias;  // A name that it had in an earlier release, and still answers to.
  std::optional<Flesh> flesh;
  bool operator==(const Joint&) const = default;
};

// An animated number that is not part of a transform.
struct Property {
  std::string target;  // Usually a joint's name; a glTF material is a target too.
  std::string name;    // Such as "visible", "deform.x" or "material.roughness".
  float rest = 0;
  // For a facial expression: the rig's properties that it adds to, and by how much. Only
  // retargeting reads these.
  std::vector<std::pair<std::uint32_t, float>> drives;
  bool operator==(const Property&) const = default;
};

// What per-frame loops need of a rig, packed so that they never touch a Joint or compare a name.
struct RigLayout {
  std::vector<std::int16_t> parents;
  bool has_pre_or_post = false;
  Pose pre, post;
  std::vector<std::int16_t> property_joints;  // Each property's target, or -1 if that is no joint.
  std::vector<std::uint16_t> visible_properties;
};

// A tree of joints with parents before children. Valid by construction, and immutable.
class Rig {
 public:
  static Result<Rig> create(std::vector<Joint> joints, std::vector<Property> properties = {});

  std::span<const Joint> joints() const { return joints_; }
  std::span<const Property> properties() const { return properties_; }
  const Pose& rest_pose() const { return rest_pose_; }
  const RigLayout& layout() const { return layout_; }

  std::optional<std::size_t> find_joint(std::string_view name) const;
  std::optional<std::size_t> find_property(std::string_view target, std::string_view name) const;

  // Like find_joint, with an error that suggests the nearest name.
  Result<std::size_t> require_joint(std::string_view name) const;
  Result<JointSet> require_joints(std::span<const std::string> names) const;

  JointSet all_joints() const;
  bool has_flesh() const;
  // The given joints and everything below them.
  JointSet with_subtrees(JointSet roots) const;

  bool operator==(const Rig& other) const {
    return joints_ == other.joints_ && properties_ == other.properties_;
  }

 private:
  Rig(std::vector<Joint> joints, std::vector<Property> properties);
  Status check_unique_names() const;

  std::vector<Joint> joints_;
  std::vector<Property> properties_;
  std::vector<std::uint16_t> joints_by_name_;
  std::vector<std::uint16_t> properties_by_name_;
  std::map<std::string, std::size_t, std::less<>> aliases_;
  Pose rest_pose_;
  RigLayout layout_;
};

}  // namespace posewire::anim
