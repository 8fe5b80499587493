#pragma once

#include <posewire/result.h>

#include <memory>

#include "common/anim/clip.h"
#include "common/anim/rig.h"

namespace posewire::anim {

// A clip matched to one rig by name and baked for the SIMD evaluator. Immutable.
class BoundClip {
 public:
  // Refuses a clip that matches nothing in the rig, or whose baked form would pass the size limit.
  static Result<std::shared_ptr<const BoundClip>> bind(const Rig& rig,
                                                       std::shared_ptr<const Clip> clip);

  const Clip& clip() const { return *clip_; }

  // Whether the last pose is far enough from the first that a loop visibly jumps.
  bool jumps_at_wrap() const;

 private:
  std::shared_ptr<const Clip> clip_;
};

}  // namespace posewire::anim
