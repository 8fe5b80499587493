// The scalar work of a blend, done once for all joints: whose turn comes when, and at which frame.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "common/anim/bake/baked_clip.h"
#include "common/anim/eval/blend.h"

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

  // One element of BakedClip::flags over all the layers. A masked layer is partial everywhere.
  StripFlags flags(std::size_t word) const {
    StripFlags all;
    for (const Playhead& playhead : visited()) {
      const StripFlags& own = playhead.clip->flags[word];
      all.departs |= own.departs;
      all.partial |= playhead.mask != nullptr ? ~std::uint64_t{0} : own.partial;
    }
    for (const Playhead& playhead : added()) {
      all.departs |= playhead.clip->flags[word].departs;
      all.departs |= playhead.additive_base->flags[word].departs;
    }
    return all;
  }

 private:
  std::size_t visited_count_ = 0;
  std::size_t added_count_ = 0;
  std::array<Playhead, kMaxLayers> playheads_;
};

}  // namespace posewire::anim
