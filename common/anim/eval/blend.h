// Per-channel blending of clips by priority. docs/animation.md gives the rules.
#pragma once

#include <posewire/types.h>

#include <span>

#include "common/anim/bake/bound_clip.h"
#include "common/anim/data/pose.h"
#include "common/anim/data/rig.h"

namespace posewire::anim {

inline constexpr std::size_t kMaxLayers = 256;  // In one call.

// One clip's part in a pose at one moment.
struct Layer {
  const BoundClip* clip = nullptr;
  float time = 0;    // From 0 to the clip's duration.
  float weight = 1;  // Not negative; may pass 1.
  Priority priority = Priority::kAction;
  const JointSet* mask = nullptr;  // Subtrees included. Properties follow their target joint.
  const BoundClip* additive_base = nullptr;  // Set for an additive layer.

  // These are for a Composer, and blend() ignores them. The samples of a blend are a run of layers.
  // The first says how many there are, and each has its share of the mix.
  float share = 1;
  std::uint16_t samples = 1;
  bool model_space = false;  // The mask's top joints keep the clip's model-space rotation.
  bool operator==(const Layer&) const = default;
};

// Both take layers in play order, oldest first, bound to `rig`, and an `out` of the rig's shape.

// The SIMD path over baked frames. Never allocates, and is safe to call from many threads.
void blend(const Rig& rig, std::span<const Layer> layers, Ties ties, Pose& out);

// The same from the authored curves, in plain glm: the definition that blend() is held to.
void blend_reference(const Rig& rig, std::span<const Layer> layers, Ties ties, Pose& out);

}  // namespace posewire::anim
