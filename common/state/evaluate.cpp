#include "common/state/evaluate.h"

#include <algorithm>

namespace posewire::state {
namespace {

void fit_to(const anim::Rig& rig, anim::Pose& pose) {
  const anim::Pose& rest = rig.rest_pose();
  if (pose.joint_count() != rest.joint_count() ||
      pose.properties().size() != rest.properties().size()) {
    pose = rest;
  }
}

void blend_layers(const PoseState& state, RoomTime time, PoseScratch& scratch, anim::Pose& out) {
  state.timeline.layers_at(time, scratch.layers);
  scratch.composer.compose(state.rig, scratch.layers, state.ties, out);
}

void follow_curve(const anim::Rig& rig, const OverrideCurve& curve, RoomTime time,
                  PoseScratch& scratch, anim::Pose& out) {
  fit_to(rig, scratch.curve);
  playout::interpolate(rig, curve.knots, time, scratch.curve);
  for (std::size_t joint = 0; joint < out.joint_count(); ++joint) {
    if ((*curve.joints)[joint]) out.set_joint(joint, scratch.curve.joint(joint));
  }
}

}  // namespace

anim::JointSet joints_of(std::span<const Override> overrides) {
  anim::JointSet joints;
  for (const Override& entry : overrides) joints.set(entry.joint);
  return joints;
}

void evaluate(const PoseState& state, RoomTime time, PoseScratch& scratch, anim::Pose& out) {
  fit_to(state.rig, out);
  const auto* curve = std::get_if<OverrideCurve>(&state.overrides);
  if (curve != nullptr && curve->joints == nullptr)
    return playout::interpolate(state.rig, curve->knots, time, out);

  blend_layers(state, time, scratch, out);
  if (!state.constraints.empty()) anim::solve(state.rig, state.constraints, out);
  if (curve == nullptr) {
    for (const auto& [joint, transform] : std::get<std::span<const Override>>(state.overrides))
      out.set_joint(joint, transform);
  } else if (curve->knots.from) {
    follow_curve(state.rig, *curve, time, scratch, out);
  }
}

OverrideCurve CurveBuilder::overridden_joints(const PoseState& state, const OverrideKeys& keys,
                                              PoseScratch& scratch) {
  joints_ = joints_of(keys.from.overrides);
  if (keys.to) joints_ |= joints_of(keys.to->overrides);
  return {joints_.any() ? whole_pose(state, keys, scratch).knots : playout::Knots(), &joints_};
}

OverrideCurve CurveBuilder::whole_pose(const PoseState& state, const OverrideKeys& keys,
                                       PoseScratch& scratch) {
  const auto knot = [&](const std::optional<OverrideKey>& key, anim::Pose& pose) -> playout::Knot {
    if (!key) return {};
    evaluate({state.rig, state.timeline, state.ties, key->overrides, key->constraints}, key->time,
             scratch, pose);
    return {key->time, &pose};
  };
  return {{knot(keys.before, knots_[0]), knot(keys.from, knots_[1]), knot(keys.to, knots_[2]),
           knot(keys.after, knots_[3])}};
}

}  // namespace posewire::state
