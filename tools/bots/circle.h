#pragma once

#include <cmath>
#include <numbers>

#include "common/base/math.h"
#include "tools/bots/settings.h"

namespace posewire::bots {

// The path that one character goes round. Those of a run lie side by side in a square.
class Circle {
 public:
  static constexpr double kRadius = 3;

  Circle(std::size_t place, const Settings& settings) {
    const auto columns = static_cast<std::size_t>(std::ceil(std::sqrt(settings.characters)));
    const auto middle = [columns](std::size_t index) {
      return (2 * kRadius + 1) *
             (static_cast<double>(index) - static_cast<double>(columns - 1) / 2);
    };
    centre_ = {middle(place % columns), settings.ground.value_or(0), middle(place / columns)};
  }

  Placement at(double angle) const {
    const double facing = angle + std::numbers::pi / 2;  // Rigs face +Z.
    return {centre_ + kRadius * glm::dvec3(std::sin(angle), 0, std::cos(angle)),
            glm::quat(glm::angleAxis(facing, glm::dvec3(0, 1, 0)))};
  }

  double angle_of(const glm::dvec3& point) const {
    return std::atan2(point.x - centre_.x, point.z - centre_.z);
  }

  glm::dvec3 turned(const glm::dvec3& point, double angle) const {
    return centre_ + glm::angleAxis(angle, glm::dvec3(0, 1, 0)) * (point - centre_);
  }

 private:
  glm::dvec3 centre_{0};
};

}  // namespace posewire::bots
