// Rounding single values to lattices, and back.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "common/base/math.h"
#include "common/codec/v1/frame.h"
#include "common/codec/v1/quad.h"

namespace posewire::codec {

using Steps = std::array<std::int32_t, 3>;

// Two to the power of a number from -126 to 127.
inline float power_of_two(int exponent) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(exponent + 127) << 23);
}

// How many times `ratio` must be halved to be at most 1, within the range of a cell's exponent.
inline int halvings(float ratio) {
  const std::uint32_t magnitude = std::bit_cast<std::uint32_t>(ratio) & 0x7FFF'FFFFU;
  const int exponent = static_cast<int>((magnitude + 0x7F'FFFFU) >> 23) - 127;
  return std::clamp(exponent, -Cell::kMaxExponent, Cell::kMaxExponent);
}

// Defined for any input, as the order of the arguments turns NaN into a limit.
inline std::int32_t nearest(float steps) {
  constexpr auto kLimit = static_cast<float>(Cell::kMaxValue);
  return static_cast<std::int32_t>(std::lrint(std::min(kLimit, std::max(-kLimit, steps))));
}

inline Steps nearest(const glm::vec3& steps) {
  return {nearest(steps.x), nearest(steps.y), nearest(steps.z)};
}

inline glm::vec3 to_floats(const Steps& steps) {
  return {static_cast<float>(steps[0]), static_cast<float>(steps[1]), static_cast<float>(steps[2])};
}

inline float largest_magnitude(const glm::vec3& v) {
  return std::max(std::max(std::abs(v.x), std::abs(v.y)), std::abs(v.z));
}

// Rotations as a twist about Y and then a swing about an axis across it. Each is measured by the
// tangent of a quarter of its angle, which needs no trigonometry and has no pole in range.
// The values of a cell are swing about X, swing about Z, and twist.
struct RotationGrid {
  struct Rounded {
    Steps steps;
    Quad error;  // The rotation that was asked for, times this, is the one on the grid.
  };

  float swing_step = 1;
  float twist_step = 1;

  RotationGrid halved(int times) const {
    const float factor = power_of_two(-times);
    return {swing_step * factor, twist_step * factor};
  }

  // In radians, between a rotation and the nearest on the grid.
  float worst_error() const {
    return 2 * std::sqrt(2 * swing_step * swing_step + twist_step * twist_step);
  }

  // Halving any further would gain nothing over a float.
  int finest() const { return halvings(std::min(swing_step, twist_step) * 0x1p26F); }

  // Of unit length, whatever the steps.
  Quad rotation(const Steps& steps) const {
    const Quad counts = to_quad(QuadMask{steps[0], steps[2], steps[1], 0});
    const Quad tangents =
        min(max(counts * Quad{swing_step, twist_step, swing_step, 0}, all(-4)), all(4));
    const Quad squares = tangents * tangents;
    const float swing = squares[0] + squares[2];
    const Quad swung = tangents * Quad{2, 0, 2, 0} + Quad{0, 0, 0, 1} * (1 - swing);
    return twisted(swung, tangents[1]) / ((1 + swing) * (1 + squares[1]));
  }

  Rounded round(Quad q) const {
    // A swing of half a turn can take any twist.
    const float w = q[3] * q[3] + q[1] * q[1] < 1e-20F ? 1e-10F : q[3];
    const float along = w * w + q[1] * q[1];
    const Quad swing = (q * w + pick<2, 1, 0, 3>(q) * Quad{1, 0, -1, 0} * q[1]) /
                       ((std::sqrt(along) + along) * swing_step);
    const std::int32_t x_steps = nearest(swing[0]);
    const std::int32_t z_steps = nearest(swing[2]);

    // The twist is measured from the rounded swing, and so makes up for the part it can.
    const float x = static_cast<float>(x_steps) * swing_step;
    const float z = static_cast<float>(z_steps) * swing_step;
    const float squared = x * x + z * z;
    const Quad left = compose(conjugate(q), Quad{2 * x, 0, 2 * z, 1 - squared});
    const float length = 1 + squared;  // Of `left`.
    const std::int32_t y_steps =
        nearest(-left[1] / ((left[3] + std::copysign(length, left[3])) * twist_step));
    const float y = static_cast<float>(y_steps) * twist_step;
    return {{x_steps, z_steps, y_steps}, twisted(left, y) / (length * (1 + y * y))};
  }

 private:
  // A quaternion times a twist, and times 1 + tangent squared.
  static Quad twisted(Quad q, float tangent) {
    return q * (1 - tangent * tangent) + pick<2, 3, 0, 1>(q) * Quad{-2, 2, 2, -2} * tangent;
  }
};

}  // namespace posewire::codec
