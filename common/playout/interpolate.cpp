#include "common/playout/interpolate.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace posewire::playout {
namespace {

using anim::Pose;
using Weights = std::array<float, 4>;  // Of before, from, to and after.
using Poses = std::array<const Pose*, 4>;

// Blocks of a fixed size, held in locals, are what compilers turn into vector code unasked.
constexpr std::size_t kLanes = Pose::kLanes;
using Block = std::array<float, kLanes>;

// A Hermite segment whose tangents are those of the parabolas through each knot's neighbours,
// written as the chord plus a bend toward each outer knot.
Weights cubic_weights(const Knots& knots, RoomTime time) {
  const double span = to_seconds(knots.to.time - knots.from.time);
  const double u = to_seconds(time - knots.from.time) / span;
  // With one outer knot, its parabola shapes the whole segment.
  const double early_share = !knots.after ? 1 : 1 - u;
  const double late_share = !knots.before ? 1 : u;
  std::array<double, 4> weights{0, 1 - u, u, 0};
  const auto bend = [&](std::size_t outer, std::size_t near, std::size_t far, Duration gap,
                        double share) {
    const double ratio = to_seconds(gap) / span;
    const double amount = -u * (1 - u) * share / (1 + ratio);
    weights[far] += amount;
    weights[near] -= amount + amount / ratio;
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

Block load(const Pose& pose, int row, std::size_t first) {
  Block block;
  std::copy_n(pose.row(static_cast<Pose::Row>(row)) + first, kLanes, block.begin());
  return block;
}

void store(const Block& block, Pose& pose, int row, std::size_t first) {
  std::ranges::copy(block, pose.row(static_cast<Pose::Row>(row)) + first);
}

// Sums differences from `from`, so that what does not move comes out exactly as it went in.
void combine_row(const Poses& poses, const Weights& weights, int row, std::size_t first,
                 Pose& out) {
  const Block before = load(*poses[0], row, first);
  const Block to = load(*poses[2], row, first);
  const Block after = load(*poses[3], row, first);
  Block sum = load(*poses[1], row, first);
  for (std::size_t i = 0; i < kLanes; ++i) {
    sum[i] += weights[0] * (before[i] - sum[i]) + weights[2] * (to[i] - sum[i]) +
              weights[3] * (after[i] - sum[i]);
  }
  store(sum, out, row, first);
}

// -1 where two poses' quaternions lie on opposite sides, else 1.
Block alignment(const Pose& one, const Pose& other, std::size_t first) {
  Block dot{};
  for (int row = Pose::kQx; row <= Pose::kQw; ++row) {
    const Block a = load(one, row, first);
    const Block b = load(other, row, first);
    for (std::size_t i = 0; i < kLanes; ++i) dot[i] += a[i] * b[i];
  }
  for (float& value : dot) value = std::copysign(1.0F, value);
  return dot;
}

void combine_rotations(const Poses& poses, const Weights& weights, std::size_t first, Pose& out) {
  const Block before_sign = alignment(*poses[0], *poses[1], first);
  const Block to_sign = alignment(*poses[2], *poses[1], first);
  const Block after_sign = alignment(*poses[3], *poses[2], first);
  std::array<Block, 4> sums;
  Block length{};
  for (int row = Pose::kQx; row <= Pose::kQw; ++row) {
    const Block before = load(*poses[0], row, first);
    const Block to = load(*poses[2], row, first);
    const Block after = load(*poses[3], row, first);
    Block sum = load(*poses[1], row, first);
    for (std::size_t i = 0; i < kLanes; ++i) {
      sum[i] += weights[0] * (before_sign[i] * before[i] - sum[i]) +
                weights[2] * (to_sign[i] * to[i] - sum[i]) +
                weights[3] * (to_sign[i] * after_sign[i] * after[i] - sum[i]);
      length[i] += sum[i] * sum[i];
    }
    sums[static_cast<std::size_t>(row - Pose::kQx)] = sum;
  }
  for (float& value : length) value = std::sqrt(value + 1e-30F);
  for (int row = Pose::kQx; row <= Pose::kQw; ++row) {
    Block sum = sums[static_cast<std::size_t>(row - Pose::kQx)];
    for (std::size_t i = 0; i < kLanes; ++i) sum[i] /= length[i];
    store(sum, out, row, first);
  }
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

}  // namespace

Duration coasting(Duration beyond) {
  constexpr double kLongest = 0.1;
  const double seconds = std::min(to_seconds(beyond), kLongest);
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
  for (std::size_t first = 0; first < out.stride(); first += kLanes) {
    for (const int row : {Pose::kTx, Pose::kTy, Pose::kTz, Pose::kSx, Pose::kSy, Pose::kSz}) {
      combine_row(poses, weights, row, first, out);
    }
    combine_rotations(poses, weights, first, out);
  }
  interpolate_properties(rig, knots, time, out);
}

}  // namespace posewire::playout
