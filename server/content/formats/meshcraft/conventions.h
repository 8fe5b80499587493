#pragma once

#include <array>
#include <cstdint>

#include "common/base/math.h"
#include "server/content/formats/meshcraft/element.h"

namespace posewire::formats::meshcraft {

// What the attributes of <mc3> say about every number in the file.
struct Conventions {
  float metres = 1;                            // In one unit of length.
  float radians = glm::pi<float>() / 180;      // In one unit of angle.
  std::array<std::uint8_t, 3> order{2, 1, 0};  // As anim::EulerCurve has it.
  glm::quat to_y_up = kNoRotation;
};

Conventions read_conventions(const Element& root, Warnings& warnings);

}  // namespace posewire::formats::meshcraft
