// Solves for the velocities of a tree of coupled rigid bodies, exactly and in linear time.
#pragma once

#include <array>
#include <span>

#include "server/physics/geometry.h"

namespace posewire::physics {

inline constexpr int kWorld =
    -1;  // The parent of a body that hangs from nothing that physics moves.

// A velocity and a spin, or an impulse and its moment.
struct Spatial {
  Vector linear{0};
  Vector angular{0};
};

// The velocity and spin of the same rigid motion, at a point `offset` further on.
inline Spatial motion_at(const Spatial& motion, const Vector& offset) {
  return {motion.linear + glm::cross(motion.angular, offset), motion.angular};
}

// The equations of one body, about its pivot and along the world's axes:
//   mass * velocity = momentum + its joint's impulse - the impulses of its children's joints
//   joint's impulse = bias - gain * (velocity - the parent's velocity at the pivot)
struct TreeNode {
  using Row = std::array<double, 6>;
  using Block = std::array<Row, 6>;

  // Starts over with a free body whose centre of mass is at `centre`.
  void set_body(double body_mass, const Matrix& inertia, const Vector& centre,
                const Spatial& momentum_about_centre);
  // Adds an impulse of weight * (speed - the velocity along `axis` of the point at `lever`).
  void pull(const Vector& lever, const Vector& axis, double weight, double speed);
  // Adds a moment of -weight * spin.
  void resist_spin(double weight);

  int parent = kWorld;  // Comes earlier.
  Vector offset{0};     // From the parent's pivot to this one.
  Block mass{};         // Symmetric; only the lower triangle is read.
  Row momentum{};
  double linear_gain = 0;
  Matrix angular_gain{0};
  Spatial bias;

  Spatial velocity;  // The solution.
  Spatial relative;  // The same, less the parent's velocity at the pivot.
};

// Sets `velocity` and `relative`, and uses up `mass` and `momentum`.
void solve_tree(std::span<TreeNode> nodes);

}  // namespace posewire::physics
