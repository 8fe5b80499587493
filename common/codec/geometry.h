// What a lattice works out once from its rig and tolerance.
#pragma once

#include <glm/ext/matrix_float4x4.hpp>
#include <memory>
#include <vector>

#include "common/anim/rig.h"
#include "common/codec/frame.h"
#include "common/codec/grid.h"
#include "common/codec/level.h"

namespace posewire::codec {

// How far from a joint, in metres, the tolerance is measured.
inline constexpr float kProbe = 0.1F;

// All that turns a joint's cells into its transform.
struct JointGrid {
  glm::mat4 from_bone{1};  // Takes a rotation on `rotation` to the joint's, as x y z w.
  RotationGrid rotation;
  float translation_step = 1;
};

// A joint's bone space turns with it, about its pivot. Y points at the children.
struct Bone {
  glm::mat4 to_bone{1};          // The inverse of JointGrid::from_bone.
  glm::quat rest = kNoRotation;  // In the parent's bone space.
  glm::vec3 anchor{0};           // The pivot there, with no translation.
  glm::mat3 slide{1};            // Takes a translation there.
  glm::vec3 origin{0};           // Of the joint, in its own bone space.
  glm::mat3 to_joint{1};         // From bone space to the joint's axes.
  float origin_distance = 0;
  float share = 1;  // One over the joints of the longest chain through this one.
  int parent = anim::kNoParent;
  std::vector<std::uint16_t> children;
};

struct Geometry {
  Geometry(std::shared_ptr<const anim::Rig> shared_rig, Level rung);

  // The root has the whole tolerance to itself in a frame with no joints.
  double position_step(Coverage coverage) const {
    return tolerance_of(level) * (coverage == Coverage::kRootOnly ? 0.6 : 0.15);
  }

  glm::vec3 translation(std::size_t joint, const Cell& cell) const {
    if (cell.state == Cell::kIdentity) return glm::vec3(0);
    const float step = grids[joint].translation_step * power_of_two(-cell.exponent);
    return rig->joints()[joint].rest.translation + to_floats(cell.value) * step;
  }

  std::shared_ptr<const anim::Rig> rig;
  Level level;
  float tolerance;
  Channels channels;
  std::vector<JointGrid> grids;
  std::vector<Bone> bones;
  std::vector<bool> exact_properties;
  float reach = 0;
  float longest_chain = 1;
};

}  // namespace posewire::codec
