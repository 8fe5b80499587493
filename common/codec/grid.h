// Rounding single values to lattices, and back.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "common/base/math.h"
#include "common/codec/frame.h"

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
  const double limited = std::min(kLimit, std::max(-kLimit, steps));
  // Adding this leaves the rounded integer in the low bits, with no branch or library call.
  return static_cast<std::int32_t>(std::bit_cast<std::int64_t>(limited + 0x1.8p52));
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

inline glm::vec4 to_vector(const glm::quat& q) {
  return {q.x, q.y, q.z, q.w};
}

inline glm::quat to_rotation(const glm::vec4& v) {
  return {v.w, v.x, v.y, v.z};
}

// How far a rotation can move a point at a distance of 1.
inline float chord(const glm::quat& q) {
  return 2 * std::sqrt(q.x * q.x + q.y * q.y + q.z * q.z);
}

// Rotations as a twist about Y and then a swing about an axis across it. Each is measured by the
// tangent of a quarter of its angle, which needs no trigonometry and has no pole in range.
// The values of a cell are swing about X, swing about Z, and twist.
struct RotationGrid {
  struct Rounded {
    Steps steps;
    glm::quat error;  // The rotation that was asked for, times this, is the one on the grid.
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
  glm::quat rotation(const Steps& steps) const {
    const auto tangent = [](std::int32_t count, float step) {
      return std::min(4.0F, std::max(-4.0F, static_cast<float>(count) * step));
    };
    const float x = tangent(steps[0], swing_step);
    const float z = tangent(steps[1], swing_step);
    const float y = tangent(steps[2], twist_step);
    const float swing = x * x + z * z;
    const float norm = 1 / ((1 + swing) * (1 + y * y));
    const float cosine = (1 - y * y) * norm;
    const float sine = 2 * y * norm;
    return {(1 - swing) * cosine, 2 * (x * cosine - z * sine), (1 - swing) * sine,
            2 * (z * cosine + x * sine)};
  }

  // A bit set in `detours` takes the second nearest step for that value.
  Rounded round(const glm::quat& q, unsigned detours = 0) const {
    const auto pick = [detours](float exact, unsigned bit) {
      const std::int32_t best = nearest(exact);
      if ((detours & bit) == 0) return best;
      return exact > static_cast<float>(best) ? best + 1 : best - 1;
    };
    // A swing of half a turn can take any twist.
    const bool reversed = q.w * q.w + q.y * q.y < 1e-20F;
    const float w = reversed ? 1e-10F : q.w;
    const float along = std::sqrt(w * w + q.y * q.y);
    const float scale = 1 / (along * (1 + along) * swing_step);
    const std::int32_t x_steps = pick((q.x * w + q.z * q.y) * scale, 1);
    const std::int32_t z_steps = pick((q.z * w - q.x * q.y) * scale, 2);

    // The twist is measured from the rounded swing, and so makes up for the part it can.
    const float x = static_cast<float>(x_steps) * swing_step;
    const float z = static_cast<float>(z_steps) * swing_step;
    const float norm = 1 + x * x + z * z;
    const float swing_w = 2 - norm;
    const glm::quat left{swing_w * q.w + 2 * (x * q.x + z * q.z),
                         swing_w * q.x + 2 * (z * q.y - x * q.w),
                         swing_w * q.y + 2 * (x * q.z - z * q.x),
                         swing_w * q.z - 2 * (z * q.w + x * q.y)};  // Of length `norm`.
    const std::int32_t y_steps =
        pick(left.y / ((left.w + std::copysign(norm, left.w)) * twist_step), 4);

    const float y = static_cast<float>(y_steps) * twist_step;
    const float unit = 1 / (norm * (1 + y * y));
    const float cosine = (1 - y * y) * unit;
    const float sine = 2 * y * unit;
    return {{x_steps, z_steps, y_steps},
            {left.w * cosine + left.y * sine, left.z * sine - left.x * cosine,
             left.w * sine - left.y * cosine, -left.x * sine - left.z * cosine}};
  }
};

}  // namespace posewire::codec
