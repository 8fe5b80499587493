// The scalar work of a blend, done once for all joints: whose turn comes when, and at which frame.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "common/anim/baked_clip.h"
#include "common/anim/blend.h"

namespace posewire::anim {

// A layer, placed between two baked frames. No field has a default, so that an array costs nothing.
struct Playhead {
  const BakedClip* clip;
  const BakedClip* additive_base;
  const StripSource* sources;  // The clip's, which saves the kernel a dependent load.
  const Strip* strips;
  const JointSet* mask;
  std::uint32_t frame;
  float elapsed;  // Of the way to the next frame.
  float time;
  float weight;
  Priority priority;
};

class BlendPlan {
 public:
  explicit BlendPlan(std::span<const Layer> layers);

  // Layers with no weight are in neither list.
  // Highest priority first, then latest first.
  std::span<const Playhead> visited() const { return {playheads_.data(), visited_count_}; }
  // In play order.
  std::span<const Playhead> added() const { return std::span(playheads_).last(added_count_); }

  bool has_masks() const { return has_masks_; }

  // One word of BakedClip::departs, over all the clips.
  std::uint64_t departs(std::size_t word) const {
    std::uint64_t bits = 0;
    for (const Playhead& playhead : visited()) bits |= playhead.clip->departs[word];
    for (const Playhead& playhead : added()) {
      bits |= playhead.clip->departs[word] | playhead.additive_base->departs[word];
    }
    return bits;
  }

 private:
  std::size_t visited_count_ = 0;
  std::size_t added_count_ = 0;
  bool has_masks_ = false;
  std::array<Playhead, kMaxLayers> playheads_;
};

}  // namespace posewire::anim
