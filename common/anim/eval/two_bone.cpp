#include "common/anim/eval/two_bone.h"

#include <algorithm>
#include <cmath>

namespace posewire::anim {
namespace {

constexpr float kNoLength = 1e-12F;

// The part of `toward` that is square to the unit vector `axis`, as a unit vector; any, if it has
// none.
glm::vec3 square_to(const glm::vec3& axis, const glm::vec3& toward) {
  const glm::vec3 part = toward - axis * glm::dot(toward, axis);
  if (glm::length(part) > 1e-5F * glm::length(toward) + kNoLength) return glm::normalize(part);
  return glm::normalize(
      glm::cross(axis, std::abs(axis.x) < 0.7F ? glm::vec3(1, 0, 0) : glm::vec3(0, 1, 0)));
}

}  // namespace

glm::quat swing(const glm::vec3& from, const glm::vec3& to) {
  const float from_length = glm::length(from);
  const float to_length = glm::length(to);
  if (!(std::min(from_length, to_length) > kNoLength) || !std::isfinite(from_length + to_length))
    return kNoRotation;
  const glm::vec3 start = from / from_length;
  const glm::vec3 halfway = start + to / to_length;
  if (glm::length(halfway) < 1e-4F) return {0, square_to(start, glm::vec3(0))};
  return glm::normalize(glm::quat(glm::dot(start, halfway), glm::cross(start, halfway)));
}

LimbTurns solve_limb(const Limb& limb, const glm::vec3& target, const glm::vec3& bend) {
  const glm::vec3 upper = limb.middle - limb.root;
  const glm::vec3 lower = limb.end - limb.middle;
  const float upper_length = glm::length(upper);
  const float lower_length = glm::length(lower);
  const float wanted = glm::distance(limb.root, target);
  if (!(std::min({upper_length, lower_length, wanted}) > kNoLength) ||
      !std::isfinite(upper_length + lower_length + wanted))
    return {};

  // By the law of cosines, the middle joint is `along` the line to the target and `out` from it.
  const glm::vec3 line = (target - limb.root) / wanted;
  const float span =
      std::clamp(wanted, std::abs(upper_length - lower_length), upper_length + lower_length);
  const float along =
      span / 2 + (upper_length - lower_length) * (upper_length + lower_length) / (2 * span);
  const float out = std::sqrt(std::max(upper_length * upper_length - along * along, 0.0F));
  const glm::vec3 side = square_to(line, bend);
  const glm::vec3 middle = line * along + side * out;

  // The upper bone also rolls, so that the joint goes on bending about its own hinge.
  LimbTurns turns{swing(upper, middle)};
  const glm::vec3 hinge = glm::cross(upper / upper_length, lower / lower_length);
  const glm::vec3 axis = middle / upper_length;
  const glm::vec3 was = turns.upper * hinge;
  const glm::vec3 wanted_hinge = glm::cross(side, line);
  const float roll =
      std::atan2(glm::dot(glm::cross(was, wanted_hinge), axis), glm::dot(was, wanted_hinge));
  constexpr float kClearBend = 0.1F;  // The sine below which a limb's hinge is mostly noise.
  turns.upper = glm::angleAxis(roll * glm::smoothstep(0.0F, kClearBend, glm::length(hinge)), axis) *
                turns.upper;
  turns.lower = swing(turns.upper * lower, line * span - middle) * turns.upper;
  return turns;
}

}  // namespace posewire::anim
