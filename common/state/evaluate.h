// The one definition of a character's pose. The room, rewind, the SDK and recordings all call it,
// which is why a shot hits on the server what the player saw.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "common/anim/eval/composer.h"
#include "common/anim/eval/constraints.h"
#include "common/playout/interpolate.h"
#include "common/state/timeline.h"

namespace posewire::state {

// A joint that a `pose` command, a live pose or physics has taken from the clips for one tick.
struct Override {
  std::uint32_t joint = 0;
  Trs transform;
};

anim::JointSet joints_of(std::span<const Override> overrides);

// Overrides between ticks: joints follow the curve through whole poses at the ticks around.
struct OverrideCurve {
  playout::Knots knots;                    // They may all be missing if `joints` is empty.
  const anim::JointSet* joints = nullptr;  // Null for all joints and properties.
};

// All that a pose depends on besides the time.
struct PoseState {
  const anim::Rig& rig;
  const Timeline& timeline;
  Ties ties = Ties::kLatest;
  std::variant<std::span<const Override>, OverrideCurve> overrides;
  std::span<const anim::Constraint> constraints;
};

// Working memory, for any rig. Each worker or client needs one.
struct PoseScratch {
  std::vector<anim::Layer> layers;
  anim::Composer composer;
  anim::Pose curve;
  std::vector<anim::Constraint> constraints;  // For the caller, who works them out between ticks.
};

// Blends the tracks' layers, solves the constraints, and lays the overrides over that. `out` is
// given the rig's shape.
void evaluate(const PoseState& state, RoomTime time, PoseScratch& scratch, anim::Pose& out);

// One tick's overrides.
struct OverrideKey {
  RoomTime time;
  std::span<const Override> overrides;
  std::span<const anim::Constraint> constraints;
};

// The ticks around a time, as in playout::Knots. One that is missing or across a cut is left out.
struct OverrideKeys {
  std::optional<OverrideKey> before;
  OverrideKey from;
  std::optional<OverrideKey> to;
  std::optional<OverrideKey> after;
};

// Makes curves for whoever keeps overrides as they were; the SDK has decoded frames for its knots.
// A curve lasts until the next is made, and `state.overrides` is not read.
class CurveBuilder {
 public:
  // Of the joints that are overridden at `from` or `to`.
  OverrideCurve overridden_joints(const PoseState& state, const OverrideKeys& keys,
                                  PoseScratch& scratch);
  OverrideCurve whole_pose(const PoseState& state, const OverrideKeys& keys, PoseScratch& scratch);

 private:
  std::array<anim::Pose, 4> knots_;
  anim::JointSet joints_;
};

}  // namespace posewire::state
