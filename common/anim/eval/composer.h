// Blending for layers that are more than one clip at one time: the mix of a blend's samples, and a
// mask in model space.
//
// Each such layer is first worked out alone and baked into a clip of one frame. The kernel then
// takes it like any other, so it needs no second path and plain clips pay nothing.
#pragma once

#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "common/anim/bake/baked_clip.h"
#include "common/anim/eval/blend.h"

namespace posewire::anim {

// It holds only scratch memory, and allocates only when that has to grow.
class Composer {
 public:
  // As blend(), with any number of layers: past the limit, the earliest are left out.
  void compose(const Rig& rig, std::span<const Layer> layers, Ties ties, Pose& out);

 private:
  struct Still {
    Pose pose;
    std::shared_ptr<BakedClip> baked = std::make_shared<BakedClip>();
    BoundClip clip = BoundClip::of_frames(baked);
  };
  // A top joint of a mask in model space.
  struct Anchor {
    Still* still = nullptr;
    std::size_t joint = 0;
    int depth = 0;     // How many other anchors are above it.
    glm::quat wanted;  // In model space: its rotation, or for an additive layer the turn to add.
    std::optional<glm::quat> base;  // Of an additive layer.
  };

  Layer flatten(const Rig& rig, std::span<const Layer> samples);
  void find_anchors(const Rig& rig, const Layer& layer, Still& still);
  void hold_anchors(const Rig& rig, std::span<const Layer> layers, Ties ties, Pose& out);

  std::vector<Layer> flat_;
  std::deque<Still> stills_;
  std::size_t stills_used_ = 0;
  std::vector<Anchor> anchors_;
  Pose base_;
};

}  // namespace posewire::anim
