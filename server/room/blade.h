// Where a moving capsule first touches a moving shape.
#pragma once

#include <optional>

#include "server/room/hit_shapes.h"

namespace posewire::room {

struct Blade {
  glm::dvec3 start{0};
  glm::dvec3 end{0};
};

struct Touch {
  double share = 0;  // Of the step.
  glm::dvec3 position{0};
};

// Over one short step, in which the blade's ends go straight as the shape sees them.
std::optional<Touch> first_touch(const Blade& from, const Blade& to, double radius,
                                 const PlacedShape& shape_from, const PlacedShape& shape_to);

}  // namespace posewire::room
