// Separates a clip's travel over the ground from its pose, for a game that moves the character.
#pragma once

#include <posewire/result.h>

#include <array>
#include <memory>
#include <utility>

#include "common/anim/data/clip.h"
#include "common/anim/data/rig.h"

namespace posewire::anim {

// Cheap to copy. The default goes nowhere.
class RootTravel {
 public:
  RootTravel() = default;
  RootTravel(ScalarCurve x, ScalarCurve z)
      : axes_(std::make_shared<const Axes>(Axes{std::move(x), std::move(z)})) {}

  // The model-space offset from the clip's start, with y always 0. The time is clamped to the clip.
  glm::vec3 at(double clip_time) const;

  bool is_zero() const { return axes_ == nullptr; }

 private:
  using Axes = std::array<ScalarCurve, 2>;
  std::shared_ptr<const Axes> axes_;
};

struct RootMotionSplit {
  Clip in_place;
  RootTravel travel;
};

bool translation_moves(const JointCurves& curves);

// The joint whose travel is the clip's: the one that it names, or else, of those whose translation
// moves, the one that carries the body. Nothing if there is none.
std::optional<std::size_t> root_joint_of(const Rig& rig, const Clip& clip);
// What the first release takes for it: the topmost whose translation moves.
std::optional<std::size_t> topmost_traveller(const Rig& rig, const Clip& clip);

// Takes out the horizontal model-space travel of the root joint. The
// pose of `in_place`, offset by `travel`, is the clip's. A clip with no travel comes back
// unchanged.
Result<RootMotionSplit> split_root_motion(const Rig& rig, const Clip& clip);

}  // namespace posewire::anim
