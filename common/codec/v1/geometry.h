// What a lattice works out once from its rig and tolerance.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "common/anim/data/rig.h"
#include "common/codec/level.h"
#include "common/codec/v1/frame.h"
#include "common/codec/v1/grid.h"

namespace posewire::codec {

// How far from a joint, in metres, the tolerance is measured.
inline constexpr float kProbe = 0.1F;

// All that turns a joint's cells into its transform.
struct JointGrid {
  glm::vec3 translation(const Cell& cell) const {
    if (cell.state == Cell::kIdentity) return glm::vec3(0);
    return rest_translation +
           to_floats(cell.value) * (translation_step * power_of_two(-cell.exponent));
  }

  RotationGrid rotation;
  glm::vec3 rest_translation{0};
  float translation_step = 1;
};

// The same for rotations, laid out for several joints at once.
struct RotationBlock {
  using Row = std::array<float, anim::Pose::kLanes>;

  Row swing_step{};
  Row twist_step{};
  std::array<std::array<Row, 4>, 4>
      from_bone{};  // By column. It takes a rotation on the grid to the joint's.
};

// A joint's bone space turns with it, about its pivot. Y points at the children.
struct Bone {
  static constexpr std::size_t kRoot = limits::kJoints;

  std::size_t parent = kRoot;
  int depth = 1;
  float length = 0;       // From the parent's pivot to this one, at rest and unscaled.
  float bent_length = 0;  // By way of the parent's origin, which is how uneven scales stretch it.
  float origin_distance = 0;
  std::vector<std::uint16_t> children;
  QuadMatrix to_bone{};   // The inverse of RotationBlock::from_bone.
  QuadMatrix to_pivot{};  // Takes a translation, with 1 for w, into the parent's bone space.
  QuadMatrix to_joint{};  // From bone space to the joint's axes.
  Quad rest{};            // The rotation of bone space in the parent's.
  Quad origin{};          // Of the joint, in its own bone space.
};

struct Geometry {
  Geometry(std::shared_ptr<const anim::Rig> shared_rig, Level rung);

  // The root has the whole tolerance to itself in a frame with no joints. Part of the format.
  double position_step(Coverage coverage) const {
    return tolerance_of(level) * (coverage == Coverage::kRootOnly ? 0.6 : 0.15);
  }

  std::shared_ptr<const anim::Rig> rig;
  Level level;
  float tolerance;
  Channels channels;
  std::vector<JointGrid> grids;
  std::vector<RotationBlock> rotation_blocks;
  std::vector<Bone> bones;
  std::vector<std::uint16_t> by_depth;
  // One over the joints of the longest chain through each joint.
  std::vector<float> shares;
  std::vector<bool> exact_properties;
  float reach = 0;
  float longest_chain = 1;
};

}  // namespace posewire::codec
