#pragma once

#include <span>
#include <vector>

#include "server/physics/environment.h"
#include "server/physics/solid.h"

namespace posewire::physics {

// Keeps a character that is getting up out of the ground. A blend from lying to standing turns the
// hips before it has raised them, which would swing the legs through the floor.
class Headroom {
 public:
  Headroom(const anim::Rig& rig, std::span<const JointSettings> settings, const anim::Pose& pose);

  // What to add to the translation of `top`, so that no shape on it or below it is deeper in the
  // ground or a solid than the animation alone has it. It is zero once the two poses agree.
  glm::vec3 lift(const Environment& environment, const Placement& root, std::size_t top,
                 const anim::Pose& animated, const anim::Pose& blended);

 private:
  const anim::Rig* rig_;
  std::vector<Solid> solids_;
  std::vector<anim::ModelJoint> animated_;
  std::vector<anim::ModelJoint> blended_;
};

}  // namespace posewire::physics
