// The quantiser's open loop. From the root down, it finds each joint's scale and its distance from
// its parent. Then, from the leaves up, it finds how far each reaches and which channels move,
// rounds the rest, and notes how much room their errors leave to the joints above.
#if defined(POSEWIRE_CODEC_PLANNER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef POSEWIRE_CODEC_PLANNER_INL_H
#undef POSEWIRE_CODEC_PLANNER_INL_H
#else
#define POSEWIRE_CODEC_PLANNER_INL_H
#endif

#include "common/codec/quantiser/batch-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posewire::codec::HWY_NAMESPACE {

class Planner {
 public:
  explicit Planner(const Batch& batch)
      : batch_(batch), geometry_(batch.geometry()), rest_(geometry_.rig->rest_pose()) {}

  void plan() const {
    JointPlan& root = batch_.root();
    root.gain = splat(1);
    root.rigid = hn::Not(no_lanes());
    start_needs(root, splat(0));
    for (std::size_t joint = 0; joint < batch_.joint_count(); ++joint) survey(joint);
    for (std::size_t joint = batch_.joint_count(); joint-- > 0;) plan_channels(joint);
  }

  // For lanes whose steering has failed.
  void hold_steered(Flags lanes) const {
    for (std::size_t joint = 0; joint < batch_.joint_count(); ++joint) {
      const JointPlan& plan = batch_.plan(joint);
      hold_rotation(joint, hn::And(lanes, plan.steered));
      const Spilled slides(hn::And(lanes, plan.slides));
      const Spilled allowance(translation_allowance(joint));
      for (std::size_t lane = 0; lane < kWidth; ++lane) {
        if (slides[lane] != 0) batch_.drafts()[lane].hold_translation(joint, allowance[lane]);
      }
    }
  }

 private:
  // A scale counts as uniform up to this; exporters leave noise of a few parts in a million.
  static constexpr float kUneven = 1e-5F;
  // Steering divides by a joint's scale in model space, so it leaves alone one that is nearly gone.
  static constexpr float kLeastGain = 1e-3F;
  static constexpr float kMostGain = 1e18F;  // Its square is still a float.

  static HWY_INLINE void start_needs(JointPlan& plan, Floats radius) {
    plan.reach = plan.lever = plan.radius = radius;
    plan.slack = plan.reserve = splat(0);
    plan.leads = no_lanes();
  }

  void survey(std::size_t joint) const {
    const Bone& bone = geometry_.bones[joint];
    const JointPlan& parent = batch_.parent(joint);
    const Trs rest = rest_.joint(joint);
    JointPlan& plan = batch_.plan(joint);

    const Vectors scale = batch_.scale(joint);
    const Floats most = hn::Max(hn::Max(scale.x, scale.y), scale.z);
    const Floats least = hn::Min(hn::Min(scale.x, scale.y), scale.z);
    const Floats largest = where(most >= hn::Neg(least), most, least);
    const Floats per_size = splat(1) / hn::Max(hn::Abs(largest), splat(1e-30F));
    plan.unevenness = (most - least) * per_size;
    plan.scale_error = largest_magnitude(scale - splat_vector(rest.scale)) * per_size;

    const Floats gain = parent.gain * largest;
    plan.gain = where(hn::Abs(gain) < splat(kMostGain), gain, splat(kMostGain));
    const Floats size = hn::Abs(plan.gain);
    plan.rigid = hn::And(parent.rigid,
                         hn::And(plan.unevenness <= splat(kUneven), size >= splat(kLeastGain)));

    const Vectors translation = batch_.translation(joint);
    const Vectors shift = translation - splat_vector(rest.translation);
    plan.shift = hn::Sqrt(dot(shift, shift));
    plan.pivot = (times(bone.to_pivot, translation) + splat_vector(bone.to_pivot.w)) * parent.gain;
    plan.distance = hn::Abs(parent.gain) *
                    (where(parent.rigid, splat(bone.length), splat(bone.bent_length)) + plan.shift);
    // Under an uneven scale, a turn changes the length of a scaled axis as well as its direction.
    start_needs(plan, size * bone.origin_distance +
                          hn::Max(where(plan.rigid, size, size + size), splat(1)) * kProbe);
  }

  // A turn moves no point by more than its angle times the reach, and a chain shares out its part.
  HWY_INLINE Floats rotation_allowance(std::size_t joint) const {
    return hn::Min(splat(geometry_.tolerance) / batch_.plan(joint).reach, splat(1)) *
           (kRotationPart * geometry_.shares[joint]);
  }

  HWY_INLINE Floats translation_allowance(std::size_t joint) const {
    return splat(kTranslationPart * geometry_.tolerance * geometry_.shares[joint]) /
           hn::Max(hn::Abs(batch_.parent(joint).gain), splat(kLeastGain));
  }

  // The cap keeps the decoded scales of a whole chain within 14% of the true ones.
  HWY_INLINE Floats scale_allowance(std::size_t joint) const {
    return hn::Min(splat(kScalePart * geometry_.tolerance) / batch_.plan(joint).reach,
                   splat(0.125F)) *
           geometry_.shares[joint];
  }

  // A held joint cannot put right the error above it, so it hands its lever and its own error up. A
  // steered joint can, and hands up only its pivot.
  void plan_channels(std::size_t joint) const {
    JointPlan& plan = batch_.plan(joint);
    JointPlan& parent = batch_.parent(joint);
    plan.carried = batch_.carries(joint);
    const Floats turn_error = plan_rotation(joint);
    const Floats reserve = plan.reserve + plan_translation_and_scale(joint);

    plan.slack = hn::IfThenZeroElse(plan.steered, plan.slack + turn_error * plan.lever);
    plan.lever = hn::IfThenZeroElse(plan.steered, plan.lever);
    plan.leads = hn::Or(plan.leads, hn::Or(plan.steered, plan.slides));
    parent.reach = hn::Max(parent.reach, plan.distance + plan.reach);
    parent.lever = hn::Max(parent.lever, plan.distance + plan.lever);
    parent.slack = hn::Max(parent.slack, plan.slack);
    parent.reserve = hn::Max(parent.reserve, reserve);
    parent.leads = hn::Or(parent.leads, plan.leads);
  }

  HWY_INLINE Flags is_at_rest(const Quats& rotation, std::size_t joint) const {
    const Quats rest = splat_rotation(to_quad(rest_.joint(joint).rotation));
    return hn::And(equal(axis_of(rotation), axis_of(rest)), rotation.w == rest.w);
  }

  // A rotation is kept as it was last rounded, if that still fits its allowance; or steered, if it
  // moves; or else held afresh. Returns the chord of its error, unless it is steered.
  HWY_INLINE Floats plan_rotation(std::size_t joint) const {
    JointPlan& plan = batch_.plan(joint);
    Turns& last = batch_.turns(joint);
    const Quats input = batch_.rotation(joint);
    const Flags exact =
        hn::Or(is_at_rest(input, joint), equal(axis_of(input), splat_vector(glm::vec3(0))));
    const Quats apart = mul_add(last.input, splat(-1), input);
    const Quats together = mul_add(last.input, splat(1), input);
    // At least the chord of the turn.
    const Floats moved = hn::Sqrt(hn::Min(dot(apart, apart), dot(together, together))) * 2;
    const Floats allowance = rotation_allowance(joint);
    const Floats error = last.error + moved;

    const Flags was_moving = last.moving > splat(0);
    const Flags kept =
        hn::And(except(plan.carried, was_moving), error <= hn::IfThenZeroElse(exact, allowance));
    const Floats least_move = where(was_moving, allowance * kStopped, allowance);
    const Flags moving =
        hn::And(except(plan.carried, exact),
                hn::And(last.error<splat(kUnseen), moved> hn::Max(least_move, splat(kNoise))));
    plan.steered = hn::And(moving, plan.rigid);

    const Flags stale = except(plan.carried, hn::Or(kept, plan.steered));
    const Floats fresh_error = any(stale) ? hold_rotation(joint, stale) : splat(0);
    last.input = choose(kept, last.input, input);
    last.moving = hn::IfThenElseZero(moving, splat(1));
    last.error = where(kept, last.error, where(plan.carried, fresh_error, splat(kUnseen)));
    return where(kept, error, fresh_error);
  }

  // Returns the chord of the error, which is 0 in the other lanes.
  Floats hold_rotation(std::size_t joint, Flags lanes) const {
    const Quats input = batch_.rotation(joint);
    const Vectors none = splat_vector(glm::vec3(0));
    const Flags at_rest = hn::And(lanes, is_at_rest(input, joint));
    const Flags is_identity = hn::And(except(lanes, at_rest), equal(axis_of(input), none));
    const Flags turned = except(lanes, hn::Or(at_rest, is_identity));

    const RotationGrid& coarse = geometry_.grids[joint].rotation;
    const Ints exponent =
        halvings(splat(coarse.worst_error()) / rotation_allowance(joint), 0, coarse.finest());
    const Grids::Rounded rounded = Grids(coarse, exponent).round(batch_.turn(joint));
    Turns& turns = batch_.turns(joint);
    turns.set_cells(at_rest, joint, splat_int(0), Cell::kStill, none);
    turns.set_cells(is_identity, joint, splat_int(0), Cell::kIdentity, none);
    turns.set_cells(turned, joint, exponent, Cell::kStill, rounded.steps);
    return hn::IfThenElseZero(turned, chord(rounded.error));
  }

  // Nearly all stay at rest. The identity does so only where it is the rest exactly. Returns how
  // far those that are held can move a point.
  HWY_INLINE Floats plan_translation_and_scale(std::size_t joint) const {
    JointPlan& plan = batch_.plan(joint);
    const Floats shift_allowed = translation_allowance(joint);
    const Floats scale_allowed = scale_allowance(joint);
    const Flags is_unmoved = equal(batch_.translation(joint), splat_vector(glm::vec3(0)));
    const Flags is_unscaled = equal(batch_.scale(joint), splat_vector(glm::vec3(1)));
    const Flags shifted =
        hn::And(plan.carried, plan.shift > hn::IfThenZeroElse(is_unmoved, shift_allowed));
    const Flags scaled =
        hn::And(plan.carried, plan.scale_error > hn::IfThenZeroElse(is_unscaled, scale_allowed));
    plan.slides = no_lanes();
    if (any(shifted)) plan_translations(joint, Spilled(shifted), Spilled(shift_allowed));
    if (any(scaled)) plan_scales(joint, Spilled(scaled), Spilled(scale_allowed));

    const Floats held =
        plan.shift * hn::Abs(batch_.parent(joint).gain) + plan.scale_error * plan.reach;
    // Steering takes a nearly uniform scale as uniform. That matters only times another error, and
    // is at most kUneven, so a generous bound on the product costs nothing.
    const Floats uneven = plan.unevenness * geometry_.tolerance * (splat(4) + plan.reach * 30);
    return hn::IfThenElseZero(plan.carried, held) + hn::IfThenElseZero(plan.rigid, uneven);
  }

  // These two replace the plan's errors at rest with those of what is sent.
  void plan_translations(std::size_t joint, const Spilled& lanes, const Spilled& allowance) const {
    JointPlan& plan = batch_.plan(joint);
    const Spilled rigid(plan.rigid);
    Spilled errors(plan.shift);
    Spilled slides(no_lanes());
    for (std::size_t lane = 0; lane < kWidth; ++lane) {
      if (lanes[lane] == 0) continue;
      const std::optional<float> error =
          batch_.drafts()[lane].plan_translation(joint, allowance[lane], rigid[lane] != 0);
      errors[lane] = error.value_or(0);
      slides[lane] = error ? 0 : 1;
    }
    plan.shift = errors.lanes();
    plan.slides = slides.flags();
  }

  void plan_scales(std::size_t joint, const Spilled& lanes, const Spilled& allowance) const {
    Spilled errors(batch_.plan(joint).scale_error);
    for (std::size_t lane = 0; lane < kWidth; ++lane) {
      if (lanes[lane] != 0) errors[lane] = batch_.drafts()[lane].plan_scale(joint, allowance[lane]);
    }
    batch_.plan(joint).scale_error = errors.lanes();
  }

  const Batch& batch_;
  const Geometry& geometry_;
  const anim::Pose& rest_;
};

}  // namespace posewire::codec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
