// The weighted sum of four poses, which is the SIMD kernel of interpolation. Rotations are summed
// as four-vectors on the same hemisphere and then normalised, which is close to spherical
// interpolation for the small turns between ticks.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "common/anim/data/pose.h"

namespace posewire::playout {

// Both are of the knots before, from, to and after. The weights add up to 1.
using Weights = std::array<float, 4>;
using Poses = std::array<const anim::Pose*, 4>;

constexpr std::uint64_t bit_of_block(std::size_t joint) {
  return std::uint64_t{1} << joint / anim::Pose::kLanes % 64;
}

// Sets the joints of `out`. Blocks that are not `shifted` take the translations and scales of
// `rest`.
void combine(const anim::Pose& rest, const Poses& poses, const Weights& weights,
             std::uint64_t shifted, anim::Pose& out);

}  // namespace posewire::playout
