// Makes one frame from one pose.
//
// A *held* channel is rounded by itself, so finely that the errors of a whole chain cannot add up
// to the tolerance. A *steered* one is rounded coarsely, in the closed loop of steering.h. Channels
// are steered while they move, and all are held if the loop's check fails.
#pragma once

#include <memory>
#include <span>

#include "common/codec/geometry.h"
#include "common/codec/lattice.h"
#include "common/codec/steering.h"

namespace posewire::codec {

// The coarsest lattice for the root's rotation that serves points up to `reach` metres from it.
int root_exponent(const Geometry& geometry, const Placement& root, float reach, Coverage coverage);

// Sets the root of a frame whose coverage is set, and returns the error.
Drift round_root(const Geometry& geometry, const Placement& root, int exponent, Frame& out);

class Quantiser {
 public:
  // `only` and `memory` may be null.
  Quantiser(const std::shared_ptr<const Geometry>& geometry, const anim::Pose& pose,
            const anim::JointSet* only, MotionMemory* memory);

  void run(const Placement& root, Frame& out);

 private:
  // A rounded channel, and its error: a chord, a length, or a part of the scale.
  struct Held {
    Cell cell;
    float error = 0;
  };

  void measure(std::size_t joint);
  void plan(std::size_t joint);
  float plan_rotation(std::size_t joint);
  float plan_translation(std::size_t joint);
  float plan_scale(std::size_t joint);
  void hold_steered_channels();

  float rotation_allowance(std::size_t joint) const;
  float translation_allowance(std::size_t joint) const;
  Held hold_rotation(std::size_t joint) const;
  Held hold_translation(std::size_t joint) const;
  template <typename Hold>
  Held follow(std::size_t channel, const glm::vec4& input, float moved, float allowance, Hold hold);

  void list_joints(Frame& out) const;
  void list_flags(Frame& out) const;
  void list_properties(Frame& out) const;

  const Geometry& geometry_;
  const anim::Pose& pose_;
  const anim::Pose& rest_;
  const anim::JointSet* only_;
  MotionMemory* memory_;
  std::span<JointPlan> plans_;
};

}  // namespace posewire::codec
