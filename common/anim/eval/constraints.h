// What bends a pose toward the world once its clips are blended: planted feet, a look and a reach.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/anim/data/pose.h"
#include "common/anim/data/rig.h"

namespace posewire::anim {

// One of them at one moment. It is all in model space, so solving it needs nothing but the pose.
struct Constraint {
  enum class Kind : std::uint8_t { kPlant, kLook, kReach };  // In the order of solving.

  Kind kind = Kind::kReach;
  std::uint16_t joint = 0;
  std::uint16_t upper = 0;   // The top of the limb, or of a look's chain.
  std::uint16_t middle = 0;  // The knee or the elbow.
  bool has_pole = false;
  bool has_rotation = false;

  float weight = 0;
  glm::vec3 target{0};  // For a plant, the ground's normal.
  // A look's forward, in its joint's space. A limb's pole, or else how it bends when straight.
  glm::vec3 direction{0};
  glm::quat rotation = kNoRotation;
  float amount = 0;  // A look's limit, or the height at the root of the plane under a planted foot.

  auto order() const { return std::pair(kind, joint); }
  bool fits(const Rig& rig) const;
  bool operator==(const Constraint&) const = default;
};

// Lists of them are kept in order().
void solve(const Rig& rig, std::span<const Constraint> constraints, Pose& pose);
JointSet joints_moved_by(const Rig& rig, std::span<const Constraint> constraints);
// One that is in only one of the lists has no weight in the other. Replaces the contents of `out`.
void mix(std::span<const Constraint> from, std::span<const Constraint> to, float share,
         std::vector<Constraint>& out);

}  // namespace posewire::anim
