// Four floats in one register: a vector, a quaternion, or one number for each of four joints.
// It has two forms, which round alike. Both give pick(), where(), min(), max() and conversions, and
// QuadMask: four integers, which after a comparison are each 0 or -1.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "common/base/math.h"

#if defined(__GNUC__) && !defined(POSEWIRE_PLAIN_VECTORS)
#include "common/codec/v1/quad_native.h"
#else
#include "common/codec/v1/quad_plain.h"
#endif

namespace posewire::codec {

inline Quad load(const float* first) {
  Quad quad;
  std::memcpy(static_cast<void*>(&quad), first, sizeof quad);
  return quad;
}

inline void store(Quad quad, float* first) {
  std::memcpy(first, &quad, sizeof quad);
}

inline Quad all(float value) {
  return Quad{value, value, value, value};
}

inline Quad abs(Quad quad) {
  return max(quad, -quad);
}

inline Quad sqrt(Quad quad) {
  return Quad{std::sqrt(quad[0]), std::sqrt(quad[1]), std::sqrt(quad[2]), std::sqrt(quad[3])};
}

inline bool any(QuadMask mask) {
  return (mask[0] | mask[1] | mask[2] | mask[3]) != 0;
}

// Vectors have 0 for w, and quaternions are x y z w.

inline Quad to_quad(const glm::vec3& v) {
  return Quad{v.x, v.y, v.z, 0};
}

inline Quad to_quad(const glm::quat& q) {
  return Quad{q.x, q.y, q.z, q.w};
}

inline glm::quat to_rotation(Quad q) {
  return {q[3], q[0], q[1], q[2]};
}

// Of x, y and z.
inline float dot(Quad a, Quad b) {
  const Quad product = a * b;
  return product[0] + product[1] + product[2];
}

inline Quad cross(Quad a, Quad b) {
  return pick<1, 2, 0, 3>(a * pick<1, 2, 0, 3>(b) - pick<1, 2, 0, 3>(a) * b);
}

inline Quad conjugate(Quad q) {
  return q * Quad{-1, -1, -1, 1};
}

// The product of two quaternions.
inline Quad compose(Quad a, Quad b) {
  const Quad both =
      pick<0, 1, 2, 0>(a) * pick<3, 3, 3, 0>(b) + pick<1, 2, 0, 1>(a) * pick<2, 0, 1, 1>(b);
  return (pick<3, 3, 3, 3>(a) * b - pick<2, 0, 1, 2>(a) * pick<1, 2, 0, 2>(b)) +
         both * Quad{1, 1, 1, -1};
}

// Where a rotation takes a point, less the point, with 0 for w. Precise for small rotations.
inline Quad displacement(Quad rotation, Quad point) {
  const Quad across = cross(rotation + rotation, point);
  return pick<3, 3, 3, 3>(rotation) * across + cross(rotation, across);
}

// How far a rotation can move a point at a distance of 1.
inline float chord(Quad rotation) {
  return 2 * std::sqrt(dot(rotation, rotation));
}

struct QuadMatrix {
  Quad x, y, z, w;  // Columns.

  Quad times(float a, float b, float c, float d) const { return (x * a + y * b) + (z * c + w * d); }
  Quad times(Quad v) const { return times(v[0], v[1], v[2], v[3]); }
};

}  // namespace posewire::codec
