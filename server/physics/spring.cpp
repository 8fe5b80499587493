#include "server/physics/spring.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace posewire::physics {
namespace {

// Radians of oscillation in one sub-step.
constexpr double kResolvedPhase = 0.5;
constexpr double kUnresolvedPhase = 1.5;
constexpr double kRigidPhase = 1e3;  // Stiffer or more damped changes nothing but the rounding.
constexpr double kRigidDecay = 1e6;

// (1 - p)(1 - q), where p and q are the factors by which the two modes change in a sub-step.
double pole_product(double phase, double damping) {
  if (damping >= 1) {
    const double spread = damping + std::sqrt(damping * damping - 1);
    return std::expm1(-phase * spread) * std::expm1(-phase / spread);
  }
  // An oscillation too fast to sample must not alias to a slow one.
  const double turn = std::min(phase * std::sqrt(1 - damping * damping), std::numbers::pi);
  const double loss = std::expm1(-damping * phase);
  const double chord = 2 * std::sin(turn / 2);
  return loss * loss + (1 + loss) * chord * chord;
}

}  // namespace

Spring make_spring(double strength, double damping, double substep, double crowding) {
  if (strength == 0) return {};
  const double phase =
      std::min(2 * std::numbers::pi * kHertzPerStrength * strength * substep, kRigidPhase);
  const double ratio = std::min(damping, kRigidDecay / phase);
  const double squared = phase * phase;

  // These give the recurrence of a lone body the poles of the continuous spring.
  const double lead = squared / pole_product(phase, ratio);
  Spring spring{.stiffness = squared / substep,
                .after = lead - 1,
                .before = 1 - lead * std::exp(-2 * ratio * phase)};

  // Towards implicit Euler, whose damping removes what the sub-step cannot represent.
  const double unresolved =
      std::clamp((phase - kResolvedPhase) / (kUnresolvedPhase - kResolvedPhase), 0.0, 1.0);
  spring.after += unresolved * std::max(0.0, squared - spring.after - spring.before);

  // A mode of mass m is stable while 4 m + 2 (after - before) > phase^2. Inertia across the joint
  // makes up any shortfall, and adds no damping.
  const double shortfall = squared - 2 / crowding - 2 * (spring.after - spring.before);
  if (shortfall > 0) {
    spring.after += shortfall / 4;
    spring.before -= shortfall / 4;
  }
  return spring;
}

}  // namespace posewire::physics
