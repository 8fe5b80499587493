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

glm::mat4 to_matrix(const Trs& transform) {
  glm::mat4 matrix = glm::mat4_cast(transform.rotation);
  for (int axis = 0; axis < 3; ++axis) matrix[axis] *= transform.scale[axis];
  matrix[3] = glm::vec4(transform.translation, 1);
  return matrix;
}

Trs decomposed(const glm::mat4& matrix, glm::vec3 signs) {
  Trs result{.translation = glm::vec3(matrix[3])};
  glm::dmat3 axes{glm::mat3(matrix)};
  for (int axis = 0; axis < 3; ++axis) {
    const double length = glm::length(axes[axis]);
    result.scale[axis] = static_cast<float>(length);
    if (length > 0) axes[axis] /= length;
  }
  for (int axis = 0; axis < 3; ++axis) {
    // An axis scaled to nothing has no direction of its own.
    if (result.scale[axis] == 0)
      axes[axis] = glm::cross(axes[(axis + 1) % 3], axes[(axis + 2) % 3]);
  }
  if (signs.x * signs.y * signs.z >= 0) signs = {-1, 1, 1};
  const bool mirrors = glm::determinant(axes) < 0;
  for (int axis = 0; mirrors && axis < 3; ++axis) {
    if (signs[axis] > 0) continue;
    result.scale[axis] = -result.scale[axis];
    axes[axis] = -axes[axis];
  }
  result.rotation = glm::quat(glm::normalize(glm::quat_cast(axes)));
  return result;
}

bool has_shear(const glm::mat4& matrix) {
  const glm::mat4 rebuilt = to_matrix(decomposed(matrix));
  for (int axis = 0; axis < 3; ++axis) {
    if (glm::distance(rebuilt[axis], matrix[axis]) > 1e-3F * glm::length(matrix[axis])) return true;
  }
  return false;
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
