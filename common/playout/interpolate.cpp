#include "common/playout/interpolate.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "common/playout/combine.h"

namespace posewire::playout {
namespace {

using anim::Pose;

// A Hermite segment whose tangents are those of the parabolas through each knot's neighbours,
// written as the chord plus a bend toward each outer knot.
Weights cubic_weights(const Knots& knots, RoomTime time) {
  const double span = to_seconds(knots.to.time - knots.from.time);
  const double u = to_seconds(time - knots.from.time) / span;
  // With one outer knot, its parabola shapes the whole segment.
  const double early_share = !knots.after ? 1 : 1 - u;
  const double late_share = !knots.before ? 1 : u;
  std::array<double, 4> weights{0, 1 - u, u, 0};
  const auto bend = [&](std::size_t outer, std::size_t inner, std::size_t across, Duration gap,
                        double share) {
    const double ratio = to_seconds(gap) / span;
    const double amount = -u * (1 - u) * share / (1 + ratio);
    weights[across] += amount;
    weights[inner] -= amount + amount / ratio;
    weights[outer] += amount / ratio;
  };
  if (knots.before) bend(0, 1, 2, knots.from.time - knots.before.time, early_share);
  if (knots.after) bend(3, 2, 1, knots.after.time - knots.to.time, late_share);
  Weights result;
  std::ranges::transform(weights, result.begin(), [](double w) { return static_cast<float>(w); });
  return result;
}

Weights coasting_weights(const Knots& knots, RoomTime time) {
  const auto ahead = static_cast<float>(to_seconds(coasting(time - knots.from.time)) /
                                        to_seconds(knots.from.time - knots.before.time));
  return {-ahead, 1 + ahead, 0, 0};
}

void interpolate_properties(const anim::Rig& rig, const Knots& knots, RoomTime time, Pose& out) {
  const std::span<const float> from = knots.from.pose->properties();
  std::ranges::copy(from, out.properties().begin());
  if (!knots.to) return;
  const std::span<const float> to = knots.to.pose->properties();
  const auto share = static_cast<float>(to_seconds(time - knots.from.time) /
                                        to_seconds(knots.to.time - knots.from.time));
  for (std::size_t index = 0; index < from.size(); ++index) {
    if (from[index] != to[index] && rig.properties()[index].name != anim::kVisible) {
      out.properties()[index] = std::lerp(from[index], to[index], share);
    }
  }
}

// Of one block. GCC would call the library for a memcmp() of this size.
bool differs(const float* first, const float* second) {
  std::uint32_t bits = 0;
  for (std::size_t lane = 0; lane < Pose::kLanes; ++lane)
    bits |= std::bit_cast<std::uint32_t>(first[lane]) ^ std::bit_cast<std::uint32_t>(second[lane]);
  return bits != 0;
}

}  // namespace

std::uint64_t shifted_blocks(const anim::Rig& rig, const Pose& pose) {
  std::uint64_t blocks = 0;
  for (const Pose::Row row : {Pose::kTx, Pose::kTy, Pose::kTz, Pose::kSx, Pose::kSy, Pose::kSz}) {
    for (std::size_t first = 0; first < pose.stride(); first += Pose::kLanes) {
      if (differs(pose.row(row) + first, rig.rest_pose().row(row) + first))
        blocks |= bit_of_block(first);
    }
  }
  return blocks;
}

Duration coasting(Duration beyond) {
  // Three ticks at 30 a second. Longer would hide longer gaps, but overshoot further when the
  // motion had really changed.
  constexpr double kLongest = 0.1;
  const double seconds = std::min(to_seconds(beyond), kLongest);
  // The integral of a speed of 1 - (t / kLongest)^2, which starts with no jolt and ends at rest.
  return from_seconds(seconds - seconds * seconds * seconds / (3 * kLongest * kLongest));
}

void interpolate(const anim::Rig& rig, const Knots& knots, RoomTime time, Pose& out) {
  const Pose* from = knots.from.pose;
  if (time <= knots.from.time || (!knots.to && !knots.before)) {
    out = *from;
    return;
  }
  const Weights weights = knots.to ? cubic_weights(knots, time) : coasting_weights(knots, time);
  const auto or_from = [from](const Knot& knot) { return knot ? knot.pose : from; };
  const Poses poses{or_from(knots.before), from, or_from(knots.to), or_from(knots.after)};
  std::uint64_t shifted = 0;
  for (const Knot* knot : {&knots.before, &knots.from, &knots.to, &knots.after})
    shifted |= *knot ? knot->shifted : 0;
  combine(rig.rest_pose(), poses, weights, shifted, out);
  interpolate_properties(rig, knots, time, out);
}

}  // namespace posewire::playout
