#pragma once

#include <optional>

#include "common/base/math.h"

namespace posewire::physics {

class Scenery;

struct Environment {
  glm::vec3 gravity{0, -9.81F, 0};
  std::optional<double> ground;  // The height of the plane in the world.
  const Scenery* scenery = nullptr;
  bool operator==(const Environment&) const = default;
};

}  // namespace posewire::physics
