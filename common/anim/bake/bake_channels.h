// What the baker needs to know about each keyed channel: where it goes, and how much it matters.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "common/anim/bake/bound_clip.h"
#include "common/anim/data/clip.h"
#include "common/anim/data/rig.h"

namespace posewire::anim {

// The share of the 0.5 mm bound that one clip may spend along any chain of joints. The rest is for
// blending, which can add up the errors of several clips.
inline constexpr double kBakeTolerance = 0.25e-3;

struct Channel {
  const ScalarCurve* scalar = nullptr;  // One of these two is set.
  const RotationCurve* rotation = nullptr;
  std::size_t index = 0;  // In Pose::values(); of x for a rotation.
  int joint = -1;         // Negative for a property.
  float keyed_from = 0;
  double lever = 0;      // An error of one unit, or one radian, is this many tolerances.
  float noise = 0;       // What rounding alone may do to a sample.
  float spread = 0;      // No sample is further than this from another.
  bool straight = true;  // Between keys it holds still or moves at a constant speed.
};

std::vector<Channel> keyed_channels(const Rig& rig, const BoundClip& clip);

// A bound on how far apart any two samples of a curve are; 0 for an empty one.
float spread_of(const ScalarCurve& curve);

// Calls `visit` with each curve that makes up a channel.
template <typename Visit>
void for_each_curve(const Channel& channel, Visit visit) {
  if (channel.scalar != nullptr) {
    visit(*channel.scalar);
  } else if (const auto* keys = std::get_if<QuatCurve>(channel.rotation)) {
    visit(*keys);
  } else {
    for (const ScalarCurve& angle : std::get<EulerCurve>(*channel.rotation).angles) visit(angle);
  }
}

}  // namespace posewire::anim
