// Separates a clip's travel over the ground from its pose, for a game that moves the character.
#pragma once

#include <posewire/result.h>

#include <array>
#include <cstdint>
#include <memory>
#include <utility>

#include "common/anim/data/clip.h"
#include "common/anim/data/rig.h"

namespace posewire::anim {

// What is taken out of a clip for the game to apply.
enum class InPlace : std::uint8_t { kNo, kTravel, kTurn };  // The last includes the travel.

// A move over the ground, in the character's space as it was at the start.
struct RootStep {
  glm::dvec3 travel{0};
  double turn = 0;  // In radians about +Y.

  RootStep then(const RootStep& next) const;
  RootStep operator*(double share) const { return {travel * share, turn * share}; }
  RootStep& operator+=(const RootStep& other) {
    travel += other.travel;
    turn += other.turn;
    return *this;
  }
};

// Cheap to copy. The default goes nowhere.
class RootTravel {
 public:
  RootTravel() = default;
  RootTravel(std::size_t joint, ScalarCurve x, ScalarCurve z, ScalarCurve turn = {})
      : axes_(std::make_shared<const Axes>(Axes{std::move(x), std::move(z), std::move(turn)})),
        joint_(joint) {}

  // The model-space offset from the clip's start, with y always 0. The time is clamped to the clip.
  glm::vec3 at(double clip_time) const;
  // The times count on through the laps of a loop.
  RootStep between(double from, double to, double duration) const;
  bool is_zero() const { return axes_ == nullptr; }
  std::size_t joint() const { return joint_; }  // That it was taken from.

 private:
  using Axes = std::array<ScalarCurve, 3>;

  RootStep step_to(double clip_time) const;

  std::shared_ptr<const Axes> axes_;
  std::size_t joint_ = 0;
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
// The same, and its turning about the vertical too. A clip may turn on the spot.
Result<RootMotionSplit> split_root_turn(const Rig& rig, const Clip& clip);
// For each joint, how many it carries that are not an animator's handles, itself included.
std::vector<std::size_t> loads_of(const Rig& rig);

}  // namespace posewire::anim
