#include "common/anim/data/curve.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace posewire::anim {
namespace {

float cube(float value) {
  return value * value * value;
}

float elastic_out(float t, float period) {
  constexpr float kTurn = 2 * std::numbers::pi_v<float>;
  return 1 + std::exp2(-10 * t) * std::sin(kTurn * (t - period / 4) / period);
}

float bounce_out(float t) {
  const auto arc = [t](float centre, float floor) {
    return 7.5625F * (t - centre) * (t - centre) + floor;
  };
  if (t < 4.0F / 11) return arc(0, 0);
  if (t < 8.0F / 11) return arc(6.0F / 11, 3.0F / 4);
  if (t < 10.0F / 11) return arc(9.0F / 11, 15.0F / 16);
  return arc(21.0F / 22, 63.0F / 64);
}

// The key at or before a time, and how much of the way to the next one has elapsed.
struct Segment {
  std::size_t key = 0;
  float elapsed = 0;  // 0 on a key and outside the keys.
};

Segment find_segment(const std::vector<float>& times, float time) {
  if (time <= times.front()) return {};
  if (time >= times.back()) return {.key = times.size() - 1};
  const auto key =
      static_cast<std::size_t>(std::ranges::upper_bound(times, time) - times.begin()) - 1;
  // Rounding must not reach 1, where a step would be taken early.
  constexpr float kBelowOne = 1 - 0x1p-24F;
  return {key, std::min((time - times[key]) / (times[key + 1] - times[key]), kBelowOne)};
}

template <typename Value>
Value hermite(const Curve<Value>& curve, Segment segment) {
  const auto [key, u] = segment;
  const float span = curve.times[key + 1] - curve.times[key];
  const float arrived = u * u * (3 - 2 * u);
  return curve.values[key] * (1 - arrived) + curve.values[key + 1] * arrived +
         curve.handles[key].out * (span * u * (1 - u) * (1 - u)) +
         curve.handles[key + 1].in * (span * u * u * (u - 1));
}

float bezier(float start, float leaving, float arriving, float end, float u) {
  const float v = 1 - u;
  return cube(v) * start + 3 * v * v * u * (start + leaving) + 3 * v * u * u * (end + arriving) +
         cube(u) * end;
}

// Handles may be long enough to fold time back. Twenty halvings choose the branch MeshCraft does.
float bezier_at_time(const ScalarCurve& curve, std::size_t key, float time) {
  const Handles<float>& from = curve.handles[key];
  const Handles<float>& to = curve.handles[key + 1];
  float low = 0;
  float high = 1;
  for (int halving = 0; halving < 20; ++halving) {
    const float middle = (low + high) / 2;
    const float reached =
        bezier(curve.times[key], from.out_time, to.in_time, curve.times[key + 1], middle);
    (reached < time ? low : high) = middle;
  }
  return bezier(curve.values[key], from.out, to.in, curve.values[key + 1], (low + high) / 2);
}

}  // namespace

float eased(Ease ease, float elapsed) {
  const float u = elapsed;
  if (u <= 0) return 0;
  if (u >= 1) return 1;
  const bool early = u < 0.5F;
  switch (ease) {
    case Ease::kStep: return 0;
    case Ease::kStepAtOnce: return 1;
    case Ease::kStepMidway: return early ? 0 : 1;
    case Ease::kCubicIn: return cube(u);
    case Ease::kCubicOut: return 1 - cube(1 - u);
    case Ease::kCubicInOut: return early ? 4 * cube(u) : 1 - 4 * cube(1 - u);
    case Ease::kElasticIn: return 1 - elastic_out(1 - u, 0.3F);
    case Ease::kElasticOut: return elastic_out(u, 0.3F);
    case Ease::kElasticInOut:
      return (early ? 1 - elastic_out(1 - 2 * u, 0.45F) : 1 + elastic_out(2 * u - 1, 0.45F)) / 2;
    case Ease::kBounceIn: return 1 - bounce_out(1 - u);
    case Ease::kBounceOut: return bounce_out(u);
    case Ease::kBounceInOut:  // Roblox's form, whose second half is not the textbook one.
      return early ? (1 - bounce_out(1 - 2 * u)) / 2 : 1 - bounce_out(2 - 2 * u) / 2;
    case Ease::kLinear:
    case Ease::kHermite:
    case Ease::kBezier: break;
  }
  return u;
}

glm::quat from_euler(const glm::vec3& radians, const std::array<std::uint8_t, 3>& order) {
  glm::quat rotation = kNoRotation;
  for (const int axis : order) {
    glm::vec3 direction(0);
    direction[axis] = 1;
    rotation *= glm::angleAxis(radians[axis], direction);
  }
  return rotation;
}

float sample(const ScalarCurve& curve, float time) {
  const Segment segment = find_segment(curve.times, time);
  const std::size_t key = segment.key;
  if (segment.elapsed == 0) return curve.values[key];
  const Ease ease = curve.ease(key);
  if (ease == Ease::kHermite) return hermite(curve, segment);
  if (ease == Ease::kBezier) return bezier_at_time(curve, key, time);
  return std::lerp(curve.values[key], curve.values[key + 1], eased(ease, segment.elapsed));
}

glm::quat sample(const QuatCurve& curve, float time) {
  const Segment segment = find_segment(curve.times, time);
  const std::size_t key = segment.key;
  if (segment.elapsed == 0) return curve.values[key];
  const Ease ease = curve.ease(key);
  if (ease == Ease::kHermite) return glm::normalize(hermite(curve, segment));
  return glm::normalize(
      glm::slerp(curve.values[key], curve.values[key + 1], eased(ease, segment.elapsed)));
}

glm::quat sample(const EulerCurve& curve, float time) {
  const auto angle = [time](const ScalarCurve& axis) {
    return axis.empty() ? 0.0F : sample(axis, time);
  };
  return from_euler({angle(curve.angles[0]), angle(curve.angles[1]), angle(curve.angles[2])},
                    curve.order);
}

}  // namespace posewire::anim
