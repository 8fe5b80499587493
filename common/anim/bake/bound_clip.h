#pragma once

#include <posewire/result.h>

#include <memory>
#include <vector>

#include "common/anim/data/clip.h"
#include "common/anim/data/rig.h"

namespace posewire::anim {

struct BakedClip;

// A clip matched to one rig by name and baked for the SIMD evaluator. Immutable.
class BoundClip {
 public:
  // Refuses a clip that matches nothing in the rig, or whose baked form would pass the size limit.
  static Result<std::shared_ptr<const BoundClip>> bind(const Rig& rig,
                                                       std::shared_ptr<const Clip> clip);

  // Frames with no curves behind them, which only blend() can use.
  static BoundClip of_frames(std::shared_ptr<const BakedClip> baked) {
    BoundClip bound;
    bound.baked_ = std::move(baked);
    return bound;
  }

  const Clip& clip() const { return *clip_; }

  // Whether the last pose is far enough from the first that a loop visibly jumps.
  bool jumps_at_wrap() const;

  // The memory of the baked form, for those who budget it.
  std::size_t baked_bytes() const;

  // For the evaluators. Curves go by the rig's indices, and are null where the clip has none.
  const JointCurves* joint_curves(std::size_t joint) const { return joints_[joint]; }
  const ScalarCurve* property_curve(std::size_t property) const { return properties_[property]; }
  const BakedClip& baked() const { return *baked_; }

 private:
  std::shared_ptr<const BakedClip> baked_;
  std::shared_ptr<const Clip> clip_;
  std::vector<const JointCurves*> joints_;
  std::vector<const ScalarCurve*> properties_;
  bool jumps_at_wrap_ = false;
};

}  // namespace posewire::anim
