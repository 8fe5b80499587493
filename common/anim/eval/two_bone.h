// Turning one direction to another, and bending a limb to reach a point.
#pragma once

#include "common/base/math.h"

namespace posewire::anim {

// The least rotation that takes the direction of `from` to that of `to`; none if either is zero.
glm::quat swing(const glm::vec3& from, const glm::vec3& to);

struct Limb {
  glm::vec3 root, middle, end;
};

// What to turn each bone by, in the space of the points. `lower` includes `upper`.
struct LimbTurns {
  glm::quat upper = kNoRotation;
  glm::quat lower = kNoRotation;
};

// Takes the end to `target`, or as near as the bones' lengths allow, with the middle joint on the
// side of the line to the target that the direction `bend` is on.
LimbTurns solve_limb(const Limb& limb, const glm::vec3& target, const glm::vec3& bend);

}  // namespace posewire::anim
