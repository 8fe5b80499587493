// The transforms used inside Posewire, on glm, and their conversions to the public plain types.
#pragma once

#include <posewire/types.h>

#include <glm/ext/matrix_float3x3.hpp>
#include <glm/ext/vector_double3.hpp>
#include <glm/gtc/quaternion.hpp>
#include <limits>

namespace posewire {

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();
inline constexpr glm::quat kNoRotation{1, 0, 0, 0};  // glm constructs w first.

// A rotation, then a translation.
struct Rigid {
  glm::vec3 translation{0};
  glm::quat rotation = kNoRotation;
  bool operator==(const Rigid&) const = default;
};

// A scale, then a rotation, then a translation.
struct Trs {
  glm::vec3 translation{0};
  glm::quat rotation = kNoRotation;
  glm::vec3 scale{1};
  bool operator==(const Trs&) const = default;
};

// Where a character stands in the world.
struct Placement {
  glm::dvec3 position{0};
  glm::quat rotation = kNoRotation;
  bool operator==(const Placement&) const = default;
};

inline Rigid operator*(const Rigid& outer, const Rigid& inner) {
  return {outer.translation + outer.rotation * inner.translation, outer.rotation * inner.rotation};
}

inline Rigid inverse(const Rigid& rigid) {
  const glm::quat back = glm::conjugate(rigid.rotation);
  return {back * -rigid.translation, back};
}

// The normalised linear blend of two rotations, the short way round.
inline glm::quat nlerp(const glm::quat& from, const glm::quat& to, float share) {
  return glm::normalize(from * (1 - share) + to * (glm::dot(from, to) < 0 ? -share : share));
}

Trs mix(const Trs& from, const Trs& to, float share);
Placement mix(const Placement& from, const Placement& to, double share);

glm::mat4 to_matrix(const Trs& transform);
// Without its shear. A mirror goes on the axes that are negative in `signs`, or else on x.
Trs decomposed(const glm::mat4& matrix, glm::vec3 signs = glm::vec3(1));
bool has_shear(const glm::mat4& matrix);

// In radians, from 0 to pi, and accurate near 0.
float angle_between(const glm::quat& first, const glm::quat& second);

// Whether every component is finite and within limits::kMagnitude.
bool in_range(float value);
bool in_range(const glm::vec3& vector);
bool in_range(const glm::quat& rotation);

// Whether it is finite and of unit length, within rounding.
bool is_unit(const glm::quat& rotation);

inline glm::vec3 to_glm(const Vec3& v) {
  return {v.x, v.y, v.z};
}
inline glm::dvec3 to_glm(const Position& p) {
  return {p.x, p.y, p.z};
}
inline glm::quat to_glm(const Quat& q) {
  return {q.w, q.x, q.y, q.z};
}
inline Vec3 to_plain(const glm::vec3& v) {
  return {v.x, v.y, v.z};
}
inline Position to_plain(const glm::dvec3& p) {
  return {p.x, p.y, p.z};
}
inline Quat to_plain(const glm::quat& q) {
  return {q.x, q.y, q.z, q.w};
}
inline Transform to_plain(const Trs& t) {
  return {to_plain(t.translation), to_plain(t.rotation), to_plain(t.scale)};
}

}  // namespace posewire
