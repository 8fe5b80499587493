#include "common/base/math.h"

#include <cmath>

#include "common/base/limits.h"

namespace posewire {

Trs mix(const Trs& from, const Trs& to, float share) {
  return {glm::mix(from.translation, to.translation, share),
          nlerp(from.rotation, to.rotation, share), glm::mix(from.scale, to.scale, share)};
}

Placement mix(const Placement& from, const Placement& to, double share) {
  return {from.position + (to.position - from.position) * share,
          glm::normalize(glm::slerp(from.rotation, to.rotation, static_cast<float>(share)))};
}

float angle_between(const glm::quat& first, const glm::quat& second) {
  const glm::quat turn = glm::conjugate(first) * second;
  return 2 * std::atan2(glm::length(glm::vec3(turn.x, turn.y, turn.z)), std::abs(turn.w));
}

bool in_range(float value) {
  return std::abs(value) <= limits::kMagnitude;
}

bool in_range(const glm::vec3& vector) {
  return in_range(vector.x) && in_range(vector.y) && in_range(vector.z);
}

bool in_range(const glm::quat& rotation) {
  return in_range(glm::vec3(rotation.x, rotation.y, rotation.z)) && in_range(rotation.w);
}

bool is_unit(const glm::quat& rotation) {
  return std::abs(glm::dot(rotation, rotation) - 1) < 1e-4F;
}

}  // namespace posewire
