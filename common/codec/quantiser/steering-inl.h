// The closed loop: from the root down, each moving joint is rounded so as to make up for the error
// above it, and the result is checked.
//
// It follows each joint's *drift*: how its decoded place and axes differ from the true ones. A
// joint is given the rotation that cancels its parent's turn, and aims its bone back at where its
// children should be. Errors then stop adding up, so each joint may be rounded with nearly the
// whole tolerance to itself. The grid is only a guess at what will do. The check of every probe
// keeps the promise, and a joint that fails it tries its neighbours on the grid, and then finer
// grids.
#if defined(POSEWIRE_CODEC_STEERING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef POSEWIRE_CODEC_STEERING_INL_H
#undef POSEWIRE_CODEC_STEERING_INL_H
#else
#define POSEWIRE_CODEC_STEERING_INL_H
#endif

#include "common/codec/quantiser/batch-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posewire::codec::HWY_NAMESPACE {

class Steering {
 public:
  // The batch must have its plans and its roots' drift. `budget` is in metres.
  HWY_INLINE Steering(const Batch& batch, Floats budget)
      : budget_(budget),
        per_longest_move_(splat(4 / kLongestMove) / budget),
        failed_(hn::Not(budget > splat(0))),
        batch_(batch),
        geometry_(batch.geometry()) {}

  // Fills in the cells of the steered channels. Returns the lanes in which some point would be
  // further than the budget from its place, whose cells are then meaningless.
  HWY_INLINE Flags run() {
    // Joints of one depth do not wait for each other's square roots and quotients.
    for (const std::size_t joint : geometry_.by_depth) {
      if (any(batch_.plan(joint).leads)) visit(joint);
    }
    return failed_;
  }

 private:
  // The part of the budget that a steered joint likes its pivot to be within. It needs the
  // remainder for its own rounding.
  static constexpr float kHandOver = 0.75F;

  // How much a joint minds its own probes when it aims at its children. With less, a short bone
  // would swing wildly to fetch a child back, and fail its own check.
  static constexpr float kProbeWeight = 4;

  // A joint starts with the longest step that moves no point by more than this many budgets.
  // Rounding errs by half a step at most, so most first tries pass; longer ones mostly need a
  // search.
  static constexpr float kLongestMove = 1.25F;

  // Each halves the step. A joint that fails at an eighth has no room left, and finer would not
  // help.
  static constexpr int kRefinements = 3;

  // A rotation that is ready to be rounded.
  struct Target {
    Quats wanted;
    Quats aim;  // The turn of the joint's drift if it got just that.
    Ints exponent;
  };

  struct Fit {
    Flags inside;
    Flags good;  // It also leaves its steered children room of their own.
  };

  static HWY_INLINE Flags within(const Vectors& offset, Floats room) {
    return dot(offset, offset) <= room * hn::Abs(room);
  }

  void visit(std::size_t joint) {
    JointPlan& plan = batch_.plan(joint);
    const Drifts& above = batch_.parent(joint).drift;
    Vectors offset = above.offset + displacement(above.turn, plan.pivot);
    if (any(plan.slides)) steer_translation(joint, above.turn, offset);

    const Quats truth = batch_.turn(joint);
    const Quats back = conjugate(splat_rotation(geometry_.bones[joint].rest) * truth);
    const Vectors axis = rotate(back, axis_of(above.turn));
    plan.drift = {rotate(back, offset), {axis.x, axis.y, axis.z, above.turn.w}};
    // The rotation that would leave this joint's axes with no error at all.
    const Quats ideal = truth * conjugate(plan.drift.turn);
    if (const Flags held = except(hn::And(plan.carried, plan.leads), plan.steered); any(held))
      plan.drift.turn = choose(held, conjugate(ideal) * held_rotation(joint), plan.drift.turn);
    if (any(plan.steered)) steer_rotation(joint, target_for(joint, ideal));
  }

  HWY_INLINE Quats held_rotation(std::size_t joint) const {
    const Turns& cells = batch_.turns(joint);
    return choose(cells.is_identity(), splat_rotation(geometry_.bones[joint].to_bone.w),
                  Grids(geometry_.grids[joint].rotation, cells.exponent()).rotation(cells.steps()));
  }

  // Moves the pivot back to its place, as nearly as the grid allows.
  void steer_translation(std::size_t joint, const Quats& turn, Vectors& offset) {
    const JointPlan& plan = batch_.plan(joint);
    const JointGrid& grid = geometry_.grids[joint];
    const QuadMatrix& slide = geometry_.bones[joint].to_pivot;
    const Floats gain = batch_.parent(joint).gain;
    const Vectors truth = batch_.translation(joint);
    const Vectors rest = splat_vector(grid.rest_translation);
    const Vectors astray = rotate(conjugate(turn), offset) * (splat(1) / gain);
    const Vectors wanted =
        truth - rest -
        Vectors{dot(astray, splat_vector(slide.x)), dot(astray, splat_vector(slide.y)),
                dot(astray, splat_vector(slide.z))};
    const Floats room = budget_ - plan.slack - chord(turn) * plan.lever;
    const Ints first = halvings(hn::Abs(gain) * grid.translation_step / (budget_ * kHandOver),
                                -Cell::kMaxExponent, Cell::kMaxExponent - kRefinements);
    Flags waiting = plan.slides;
    for (int refinement = 0; refinement <= kRefinements && any(waiting); ++refinement) {
      const Ints exponent = first + splat_int(refinement);
      const Floats step = power_of_two(splat_int(0) - exponent) * grid.translation_step;
      const Vectors steps{nearest(wanted.x / step), nearest(wanted.y / step),
                          nearest(wanted.z / step)};
      const Vectors moved = times(slide, rest + steps * step - truth) * gain;
      const Vectors result = offset + rotate(turn, moved);
      const Flags fits = hn::And(waiting, within(result, room));
      offset = where(fits, result, offset);
      set_translations(joint, Spilled(fits), Spilled(hn::ConvertTo(Tag(), exponent)), steps);
      waiting = except(waiting, fits);
    }
    failed_ = hn::Or(failed_, waiting);
  }

  HWY_INLINE void set_translations(std::size_t joint, const Spilled& lanes, const Spilled& exponent,
                                   const Vectors& steps) const {
    const Spilled x(steps.x);
    const Spilled y(steps.y);
    const Spilled z(steps.z);
    for (std::size_t lane = 0; lane < kWidth; ++lane) {
      if (lanes[lane] == 0) continue;
      batch_.drafts()[lane].steer_translation(joint, static_cast<int>(exponent[lane]),
                                              {x[lane], y[lane], z[lane]});
    }
  }

  HWY_INLINE Target target_for(std::size_t joint, const Quats& ideal) const {
    const RotationGrid& coarse = geometry_.grids[joint].rotation;
    const JointPlan& plan = batch_.plan(joint);
    Vectors pull = splat_vector(glm::vec3(0));
    Floats inertia = plan.radius * plan.radius * kProbeWeight;
    Floats move = plan.radius * coarse.swing_step;
    for (const std::size_t index : geometry_.bones[joint].children) {
      const JointPlan& child = batch_.plan(index);
      pull = pull + child.pivot;
      inertia = inertia + child.distance * child.distance;
      move = hn::Max(move, child.distance * coarse.swing_step + child.lever * coarse.twist_step);
    }
    // The small turn that best brings the children back to their places, by least squares.
    Vectors axis = cross(plan.drift.offset, pull * (splat(0.5F) / inertia));
    Floats squared = dot(axis, axis);
    // At most 3.6 degrees, within which the series below gives a unit quaternion.
    const Floats most = splat(0.001F);
    if (const Flags wild = squared > most; HWY_UNLIKELY(any(wild))) {
      axis = where(wild, axis * hn::Sqrt(most / squared), axis);
      squared = where(wild, most, squared);
    }
    const Quats aim{axis.x, axis.y, axis.z, splat(1) - squared * (splat(0.5F) + squared * 0.125F)};
    return {ideal * aim, aim, halvings(move * per_longest_move_, 0, coarse.finest())};
  }

  // Tries the nearest rotation, then its neighbours, and then finer grids, which cost bytes.
  HWY_INLINE void steer_rotation(std::size_t joint, const Target& target) {
    const RotationGrid& coarse = geometry_.grids[joint].rotation;
    JointPlan& plan = batch_.plan(joint);
    Flags waiting = except(plan.steered, failed_);
    for (int refinement = 0; refinement <= kRefinements; ++refinement) {
      const Ints exponent =
          hn::Min(target.exponent + splat_int(refinement), splat_int(coarse.finest()));
      const Grids grids(coarse, exponent);
      for (unsigned detours = 0; detours <= 4; ++detours) {
        const Grids::Rounded rounded = grids.round(target.wanted, detours);
        const Quats turn = target.aim * rounded.error;
        plan.drift.turn = choose(waiting, turn, plan.drift.turn);
        batch_.turns(joint).set_cells(waiting, joint, exponent, Cell::kMoving, rounded.steps);
        const auto [inside, good] = fit(joint, turn);
        waiting = except(waiting, refinement == 0 ? good : inside);
        if (!any(waiting)) return;
      }
    }
    failed_ = hn::Or(failed_, waiting);
  }

  // Judges a joint's drift by its own probes and by what its children need.
  HWY_INLINE Fit fit(std::size_t joint, const Quats& turn) const {
    const Vectors& own_offset = batch_.plan(joint).drift.offset;
    const Floats angle = chord(turn);
    Flags inside = probes_fit(joint, turn);
    Flags tight = no_lanes();
    for (const std::size_t index : geometry_.bones[joint].children) {
      const JointPlan& child = batch_.plan(index);
      const Vectors offset = own_offset + displacement(turn, child.pivot);
      inside = hn::And(inside, within(offset, budget_ - child.slack - angle * child.lever));
      tight = hn::Or(tight, except(child.steered, within(offset, budget_ * kHandOver)));
    }
    return {inside, except(inside, tight)};
  }

  HWY_INLINE Flags probes_fit(std::size_t joint, const Quats& turn) const {
    const Bone& bone = geometry_.bones[joint];
    const JointPlan& plan = batch_.plan(joint);
    Vectors at_origin = plan.drift.offset;
    if (bone.origin_distance > 0)
      at_origin = at_origin + displacement(turn, splat_vector(bone.origin) * plan.gain);
    const Vectors offset = times(bone.to_joint, at_origin);
    const Vectors axis = times(bone.to_joint, axis_of(turn));
    const Floats diameter = hn::Max(hn::Abs(plan.gain), splat(1)) * (2 * kProbe);
    // For each axis: the square of how far its two probes move, and that move times `offset`.
    const Floats sine_squared = dot(axis, axis);
    const Vectors moved =
        (Vectors{sine_squared, sine_squared, sine_squared} - axis * axis) * (diameter * diameter);
    const Vectors along =
        cross(offset, axis) * turn.w + axis * dot(axis, offset) - offset * sine_squared;
    const Vectors growth = moved + Vectors{hn::Abs(along.x), hn::Abs(along.y), hn::Abs(along.z)} *
                                       (diameter + diameter);
    return dot(offset, offset) + hn::Max(hn::Max(growth.x, growth.y), growth.z) <=
           budget_ * budget_;
  }

  Floats budget_;
  Floats per_longest_move_;
  Flags failed_;
  const Batch& batch_;
  const Geometry& geometry_;
};

}  // namespace posewire::codec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
