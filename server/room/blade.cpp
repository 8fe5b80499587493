#include "server/room/blade.h"

#include <algorithm>

namespace posewire::room {
namespace {

Blade seen_from(const PlacedShape& shape, const Blade& blade) {
  const glm::dmat3 back = glm::transpose(glm::dmat3(shape.axes));
  return {back * (blade.start - shape.centre), back * (blade.end - shape.centre)};
}

double distance_to_box(const glm::dvec3& point, const glm::dvec3& half_size) {
  return glm::length(glm::max(glm::abs(point) - half_size, 0.0));
}

// The distance to a box is convex along a line, so its least is found by narrowing in.
glm::dvec3 nearest_to_box(Blade blade, const glm::dvec3& half_size) {
  constexpr double kCloseEnough = 1e-4;
  for (int step = 0; step < 64 && glm::distance(blade.start, blade.end) > kCloseEnough; ++step) {
    const glm::dvec3 first = glm::mix(blade.start, blade.end, 0.49);
    const glm::dvec3 second = glm::mix(blade.start, blade.end, 0.51);
    if (distance_to_box(first, half_size) <= distance_to_box(second, half_size)) {
      blade.end = second;
    } else {
      blade.start = first;
    }
  }
  return blade.start;
}

}  // namespace

// Conservative advancement: no point of the blade is faster than its faster end, so it can safely
// be moved on for as long as that end takes to close the gap. It therefore cannot tunnel.
std::optional<Touch> first_touch(const Blade& from, const Blade& to, double radius,
                                 const PlacedShape& shape_from, const PlacedShape& shape_to) {
  if (shape_from.radius < 0 || shape_to.radius < 0) return std::nullopt;
  const Blade first = seen_from(shape_from, from);
  const Blade last = seen_from(shape_to, to);
  const double speed =
      std::max(glm::distance(first.start, last.start), glm::distance(first.end, last.end));
  const glm::dvec3 half_size = glm::max(shape_from.half_size, shape_to.half_size);
  const double skin = std::max(shape_from.radius, shape_to.radius);
  const double middle_gap = distance_to_box((first.start + first.end) / 2.0, half_size);
  if (middle_gap > glm::distance(first.start, first.end) / 2 + speed + skin + radius)
    return std::nullopt;

  const double touching = std::max(5e-4, speed / 256);  // Which also bounds the steps.
  for (double share = 0; share <= 1;) {
    const glm::dvec3 point = nearest_to_box(
        {glm::mix(first.start, last.start, share), glm::mix(first.end, last.end, share)},
        half_size);
    const glm::dvec3 core = glm::clamp(point, -half_size, half_size);
    const double distance = glm::distance(point, core);
    const double gap = distance - skin - radius;
    if (gap <= touching) {
      const glm::dvec3 surface = distance > skin ? glm::mix(core, point, skin / distance) : point;
      return Touch{share, glm::mix(shape_from.centre + glm::dmat3(shape_from.axes) * surface,
                                   shape_to.centre + glm::dmat3(shape_to.axes) * surface, share)};
    }
    if (!(speed > 0)) break;
    share += gap / speed;
  }
  return std::nullopt;
}

}  // namespace posewire::room
