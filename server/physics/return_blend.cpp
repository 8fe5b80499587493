#include "server/physics/return_blend.h"

#include <algorithm>

#include "common/base/limits.h"

namespace posewire::physics {
namespace {

constexpr double kLongestCoast = 0.4;  // Seconds. A long fade must not let a fast limb sail away.

Vector offset_between(const Trs& animated, const Trs& shown) {
  return Vector(shown.translation) - Vector(animated.translation);
}

Vector turn_from(const Trs& animated, const Trs& shown) {
  return turn_between(widen(animated.rotation), widen(shown.rotation));
}

}  // namespace

ReturnBlend::ReturnBlend(const Path& shown, const Path& animated, double tick, double fade)
    : offset_(offset_between(animated.now, shown.now)),
      velocity_((offset_ - offset_between(animated.before, shown.before)) / tick),
      turn_(turn_from(animated.now, shown.now)),
      spin_(turn_between(turned({1, 0, 0, 0}, turn_from(animated.before, shown.before)),
                         turned({1, 0, 0, 0}, turn_)) /
            tick),
      fade_(fade) {}

bool ReturnBlend::finished() const {
  return elapsed_ >= fade_ - 1e-6;
}

Trs ReturnBlend::apply(Trs animated) const {
  // The two cubic Hermite terms that start from a value and from a slope.
  const double done = elapsed_ / fade_;
  const double remaining = 1 - done * done * (3 - 2 * done);
  const double coast_left = std::max(0.0, 1 - elapsed_ / std::min(fade_, kLongestCoast));
  const double coasted = elapsed_ * coast_left * coast_left;

  const Vector place = Vector(animated.translation) + offset_ * remaining + velocity_ * coasted;
  animated.translation = glm::clamp(glm::vec3(place), -limits::kMagnitude, limits::kMagnitude);
  animated.rotation =
      glm::quat(turned(turned(widen(animated.rotation), turn_ * remaining), spin_ * coasted));
  return animated;
}

}  // namespace posewire::physics
