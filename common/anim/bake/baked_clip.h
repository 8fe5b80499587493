// A clip laid out for the SIMD evaluator. docs/evaluator.md describes it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "common/anim/data/pose.h"

namespace posewire::anim {

// One row of a Pose for kLanes joints, or kLanes properties. A Pose's values are a run of these,
// and a strip's number is its place in that run.
struct alignas(Pose::kLanes * sizeof(float)) Strip {
  std::array<float, Pose::kLanes> lanes;
};

// Where a clip keeps one strip. A rotation has one source, under the number of its x strip, and
// its four strips lie together.
struct StripSource {
  std::uint32_t first = 0;   // In BakedClip::strips, at the first frame.
  std::uint32_t stride = 0;  // From one frame to the next; 0 if no lane moves.
};

// A bit for each of 64 strip numbers.
struct StripFlags {
  std::uint64_t departs = 0;  // Some lane leaves the rest pose at some time.
  std::uint64_t partial = 0;  // Some lane is left to other tracks at some time.
};

struct BakedClip {
  // Rising from 0. A jump is two frames at neighbouring floats, so no time falls inside it. The
  // last frame repeats the one before at an infinite time, so every real frame has a next.
  std::vector<float> times;
  float duration = 0;
  float frames_per_second = 0;  // On average, which is enough to guess a time's frame.

  // By strip number.
  std::vector<StripSource> sources;
  std::vector<Strip> keyed_from;  // Infinite in the lanes that the clip leaves to other tracks.
  std::vector<StripFlags> flags;

  // The strips that never move, then frame after frame of those that do. A lane that is not keyed
  // holds its rest value, and each rotation has the sign nearer to its previous frame.
  std::vector<Strip> strips;
  std::uint32_t first_frame = 0;
  std::uint32_t frame_size = 0;
};

}  // namespace posewire::anim
