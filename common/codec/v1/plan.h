// The quantiser's working space: what it has found out about each joint of one pose.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "common/base/limits.h"
#include "common/codec/v1/frame.h"
#include "common/codec/v1/quad.h"

namespace posewire::codec {

// How a decoded bone space differs from the true one, seen from the true one.
struct Drift {
  Quad offset{};  // In metres.
  Quad turn{0, 0, 0, 1};
};

// Lengths are metres of model space.
struct Plan {
  // The slot after the last joint's stands for the root. More keep rows apart in the cache.
  static constexpr std::size_t kRoot = limits::kJoints;
  template <typename T>
  using Row = std::array<T, limits::kJoints + 16>;

  // Of a joint by itself.
  Row<float> scale;        // Its largest axis, with the sign.
  Row<float> unevenness;   // Of its scale, as a part of that axis.
  Row<float> scale_error;  // If its scale is left at rest, likewise.
  Row<float> shift;        // Of its translation from rest, in its own units.

  // From the root down.
  Row<float> parent_gain;  // How much the joints above enlarge it; negative where they mirror.
  Row<float> gain;         // The same with its own scale.
  Row<float> rigid;        // 1 if its scale and all above are uniform and not near zero, else 0.
  Row<float> distance;     // From the parent's pivot to its own, at most.
  Row<float> radius;       // From its pivot to its own probes, at most.

  // From the leaves up.
  Row<float> reach;  // From its pivot to any probe of its subtree, at most.

  // How its channels are rounded.
  Row<float> turn_error;   // The chord of a held rotation's error.
  Row<float> own_reserve;  // How far its held translation and its scale can move a point.
  Row<float> steered;      // 1 if its rotation is steered, else 0.
  Row<std::int32_t> steered_translation;  // One more than its place in `translations`, or 0.
  std::vector<Cell> translations;
  std::vector<Cell> scales;

  // What it needs from the joints above, again from the leaves up.
  Row<float> lever;    // From its pivot to the points that no joint here or below can put right.
  Row<float> slack;    // The error that held rotations already give those points.
  Row<float> reserve;  // The largest sum of `own_reserve` along a chain from here down.
  Row<float> leads;    // Not 0 if it or a joint below is steered.

  Row<Quad> pivot;  // In the parent's bone space, scaled as the parent is.
  Row<Drift> drift;
  Row<Cell> listed;
};

}  // namespace posewire::codec
