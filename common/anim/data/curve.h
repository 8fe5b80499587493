// Keyed values as their authors made them. Sampling these is the reference for all playback.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "common/base/math.h"

namespace posewire::anim {

// How a curve gets from one key to the next. Stored in assets: never renumber.
enum class Ease : std::uint8_t {
  kLinear,      // A rotation takes the short arc at constant speed.
  kStep,        // Holds until the next key.
  kStepAtOnce,  // Takes the next key's value straight after this one.
  kStepMidway,
  kHermite,  // Handles are slopes, per second.
  kBezier,   // Handles are offsets in time and value. Scalars only.
  kCubicIn,  // Starts slowly.
  kCubicOut,
  kCubicInOut,
  kElasticIn,
  kElasticOut,
  kElasticInOut,
  kBounceIn,
  kBounceOut,
  kBounceInOut,
};

template <typename Value>
struct Handles {
  Value in{}, out{};
  float in_time = 0, out_time = 0;  // Only for kBezier; `in_time` is usually negative.
  bool operator==(const Handles&) const = default;
};

template <typename Value>
struct Curve {
  std::vector<float> times;  // Never decreasing. Two keys at one time make a jump.
  std::vector<Value> values;
  std::vector<Ease> eases;              // Out of each key; empty when all are linear.
  std::vector<Handles<Value>> handles;  // Of each key; empty when no ease needs them.

  bool empty() const { return times.empty(); }
  Ease ease(std::size_t key) const { return eases.empty() ? Ease::kLinear : eases[key]; }
  bool operator==(const Curve&) const = default;
};

using ScalarCurve = Curve<float>;
using QuatCurve = Curve<glm::quat>;

// Three angles in radians that become one rotation after sampling. An empty axis is 0.
struct EulerCurve {
  std::array<ScalarCurve, 3> angles;           // About X, Y and Z.
  std::array<std::uint8_t, 3> order{0, 1, 2};  // The matrix product's axes, left to right.
  bool operator==(const EulerCurve&) const = default;
};

// How far along a segment is after `elapsed` of its time, for the eases that use no handles.
float eased(Ease ease, float elapsed);

glm::quat from_euler(const glm::vec3& radians, const std::array<std::uint8_t, 3>& order);

// Outside its keys a curve holds the nearest one. The first two need at least one key.
float sample(const ScalarCurve& curve, float time);
glm::quat sample(const QuatCurve& curve, float time);
glm::quat sample(const EulerCurve& curve, float time);

}  // namespace posewire::anim
