// How far apart two poses of one rig look. A joint is as far out as its place is, or as a point
// kProbeDistance from it is moved by its turn and its scale, whichever is more.
#pragma once

#include <span>
#include <vector>

#include "common/anim/eval/model_pose.h"

namespace posewire::anim {

inline constexpr float kProbeDistance = 0.1F;  // Metres, or more for a joint that is enlarged.

struct Furthest {
  float distance = 0;
  std::size_t joint = 0;
};

// From `first` to a pose that is `share` of the way along straight lines from `from` to `to`.
Furthest furthest_joint(std::span<const ModelJoint> first, std::span<const ModelJoint> from,
                        std::span<const ModelJoint> to, float share);
inline Furthest furthest_joint(std::span<const ModelJoint> first,
                               std::span<const ModelJoint> second) {
  return furthest_joint(first, second, second, 0);
}

// The most that it could be, if all the differences along a chain pulled one way. It needs no model
// poses, and takes a fifth of their time.
float distance_bound(const Rig& rig, const Pose& first, const Pose& second,
                     std::vector<float>& scratch);

}  // namespace posewire::anim
