// Makes one frame from one pose, with no point further than the tolerance from its place.
//
// Errors add up along a chain of joints, and there are two ways to bound them. A *held* channel is
// open-loop: it is rounded by itself, so finely that a whole chain's worst cases fit the tolerance.
// That takes many bits, but a channel that is still is not sent again. A *steered* channel is
// closed-loop (steering.h): it is rounded coarsely, so as to cancel the error above it. So channels
// are steered while they move and held while they rest, and all are held if the loop's check fails.
//
// The passes fill in a Plan, four joints at a time where they can:
//   survey, measure   each joint's scale, and how far it reaches in this pose
//   plan_...          which channels move; round the rest, and note each one's error
//   gather_needs      from the leaves up, how much room those errors leave to the joints above
//   steer             from the root down, round the moving ones within that room
#pragma once

#include <memory>

#include "common/codec/v1/geometry.h"
#include "common/codec/v1/lattice.h"
#include "common/codec/v1/plan.h"

namespace posewire::codec {

// The coarsest lattice for the root's rotation that serves points up to `reach` metres from it.
int root_exponent(const Geometry& geometry, const Placement& root, float reach, Coverage coverage);

// Sets the root of a frame whose coverage is set, and returns the error.
Drift round_root(const Geometry& geometry, const Placement& root, int exponent, Frame& out);

class Quantiser {
 public:
  // `only` and `memory` may be null.
  Quantiser(const std::shared_ptr<const Geometry>& geometry, const anim::Pose& pose,
            const anim::JointSet* only, MotionMemory* memory, QuantiserScratch& scratch);

  void run(const Placement& root, Frame& out);

 private:
  // These take four joints from `first` on.
  void survey(std::size_t first);
  void plan_rotations(std::size_t first);
  void plan_translations_and_scales(std::size_t first);
  Quad rotation_allowances(std::size_t first) const;
  Quad translation_allowances(std::size_t first) const;
  Quad scale_allowances(std::size_t first) const;
  QuadMask carried(std::size_t first) const;

  void measure();
  void gather_needs();
  void hold_steered_channels();

  // These return the error: a chord, a length in the joint's units, and a part of the scale.
  float hold_rotation(std::size_t joint);
  float plan_translation(std::size_t joint, float allowance);
  float plan_scale(std::size_t joint, float allowance);
  Cell held_translation(std::size_t joint) const;

  void list_joints(Frame& out);
  void list_flags(Frame& out) const;
  void list_properties(Frame& out) const;

  const Geometry& geometry_;
  const anim::Pose& pose_;
  const anim::Pose& rest_;
  const anim::JointSet* only_;
  MotionMemory& memory_;
  Plan& plan_;
  std::size_t joint_count_;
};

}  // namespace posewire::codec
