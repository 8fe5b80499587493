// Double-precision geometry. Floats cannot weigh a finger against the ground under a whole body.
#pragma once

#include <cmath>
#include <glm/ext/matrix_double3x3.hpp>
#include <glm/ext/quaternion_double.hpp>

#include "common/base/math.h"

namespace posewire::physics {

using Vector = glm::dvec3;
using Rotation = glm::dquat;
using Matrix = glm::dmat3;

// A rotation, then a translation.
struct Frame {
  Vector position{0};
  Rotation rotation{1, 0, 0, 0};
};

inline Rotation widen(const glm::quat& rotation) {
  return glm::normalize(Rotation(rotation));
}

inline Vector operator*(const Frame& frame, const Vector& point) {
  return frame.position + frame.rotation * point;
}

inline Frame operator*(const Frame& outer, const Frame& inner) {
  return {outer * inner.position, outer.rotation * inner.rotation};
}

inline Frame inverse(const Frame& frame) {
  const Rotation back = glm::conjugate(frame.rotation);
  return {back * -frame.position, back};
}

// The axis times the angle of the shortest turn that takes `from` to `to`, in their outer space.
inline Vector turn_between(const Rotation& from, const Rotation& to) {
  const Rotation turn = to * glm::conjugate(from);
  const Vector axis(turn.x, turn.y, turn.z);
  const double sine_squared = glm::dot(axis, axis);
  if (sine_squared < 1e-3) {
    return axis * std::copysign(2 + sine_squared * (1.0 / 3 + sine_squared * 0.15), turn.w);
  }
  const double sine = std::sqrt(sine_squared);
  return axis * std::copysign(2 * std::atan(sine / std::abs(turn.w)) / sine, turn.w);
}

// `rotation`, turned further by an axis times an angle.
inline Rotation turned(const Rotation& rotation, const Vector& turn) {
  const double squared = glm::dot(turn, turn);
  if (squared < 1e-2) {
    const double tangent = 0.5 + squared * (1.0 / 24 + squared * (1.0 / 240));
    return glm::normalize(Rotation(1, turn * tangent) * rotation);
  }
  const double angle = std::sqrt(squared);
  return glm::normalize(Rotation(std::cos(angle / 2), turn * (std::sin(angle / 2) / angle)) *
                        rotation);
}

inline Vector at_most(const Vector& vector, double length) {
  const double squared = glm::dot(vector, vector);
  return squared > length * length ? vector * (length / std::sqrt(squared)) : vector;
}

// For Y, it is X.
inline Vector perpendicular_to(const Vector& unit) {
  return glm::normalize(
      glm::cross(unit, std::abs(unit.z) < 0.9 ? Vector(0, 0, 1) : Vector(1, 0, 0)));
}

// The inertia of a unit mass at `offset`.
inline Matrix point_inertia(const Vector& offset) {
  return Matrix(glm::dot(offset, offset)) - glm::outerProduct(offset, offset);
}

// A tensor given along `axes`, in the space that those axes are given in.
inline Matrix rotated(const Matrix& tensor, const Matrix& axes) {
  return axes * tensor * glm::transpose(axes);
}

inline double trace(const Matrix& matrix) {
  return matrix[0][0] + matrix[1][1] + matrix[2][2];
}

}  // namespace posewire::physics
