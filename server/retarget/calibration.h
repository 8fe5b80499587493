// Measures a humanoid against one standard: a T-pose that stands on the ground with Y up, faces +Z,
// and so has its left side at +X. Two that are so measured can take each other's poses.
#pragma once

#include <vector>

#include "server/retarget/bones.h"
#include "server/retarget/skeleton.h"

namespace posewire::retarget {

struct Calibration {
  glm::quat upright = kNoRotation;  // From the model's space to the standard one.
  std::vector<glm::quat> t_pose;    // By joint: its turn from rest into the standard pose.

  // These are in the standard space, and the model's units.
  float leg = 0;  // From hip to ankle, when straight. Without legs, the height of the hips.
  float ankle_height = 0;  // Of a foot that is flat on the ground.
  float toe_height = 0;
  glm::vec3 centre{0};  // Where it stands when it has not travelled.
};

// Which counts, for a rig that rests on the ground, where a take's feet come down a little off it.
enum class Floor : std::uint8_t { kOfTheRig, kOfTheTake };

// `take` is one of the rig's own, or null. It shows what a capture's rest pose does not: which way
// is up, where the floor is and, if the bones are all laid along one axis, how the body is put
// together. The map must have the hips.
Calibration calibrate(const Skeleton& skeleton, const Humanoid& map, Take* take, Floor floor);

// Between the hip joints, or the hips' own pivot if there are no legs.
glm::vec3 pelvis_of(const Stance& stance, const Humanoid& map);

}  // namespace posewire::retarget
