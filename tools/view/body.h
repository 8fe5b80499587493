// What stands for a character where there is no mesh to draw.
#pragma once

#include <vector>

#include "common/anim/data/rig.h"

namespace posewire::view {

// A box with rounded edges, in a joint's space. Rounded all the way it is a capsule or a ball.
struct BodyPart {
  std::size_t joint = 0;
  Rigid offset;
  glm::vec3 size{0};
  float radius = 0;
};

struct Body {
  // The shapes fitted to its skin, or else a mannequin fitted to a humanoid's bones. None for a rig
  // that is made of boxes, or is neither skinned nor humanoid.
  std::vector<BodyPart> parts;
  anim::JointSet controls;  // No part of it: an animator's handles and cameras, props and capes.
};

Body fit_body(const anim::Rig& rig);

}  // namespace posewire::view
