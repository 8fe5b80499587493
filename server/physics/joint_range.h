// How far a joint may twist, bend and lean, and the ranges that a humanoid's joints have.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "common/anim/data/rig.h"
#include "server/physics/geometry.h"

namespace posewire::physics {

// Two frames whose X axes are along the bone, and which agree in the middle of the range. The
// joint twists about X, bends about Y and leans about Z. With the frames centred so, the one
// singular pose, in which the bone points backward, is as far as can be from any that is allowed.
struct JointRange {
  Rotation outer{1, 0, 0, 0};  // In the frame that the joint has at rest.
  Rotation inner{1, 0, 0, 0};  // In the joint's own.
  Vector most{0};              // Radians either way. Infinity is no limit.
};

struct JointAngle {
  double angle = 0;
  Vector gradient{0};  // The angle's rate is this times the joint's spin on its parent.
};

// The twist, bend and lean of a joint that is at `actual`, and would be at `neutral` at rest.
std::array<JointAngle, 3> measure(const JointRange& range, const Rotation& neutral,
                                  const Rotation& actual);

// One that limits nothing yet, for a bone that points this way in its joint's frame.
JointRange open_range(const Vector& bone);

// By joint. Each includes the rest pose. A rig that is not a whole humanoid has none.
std::vector<std::optional<JointRange>> humanoid_ranges(const anim::Rig& rig);

}  // namespace posewire::physics
