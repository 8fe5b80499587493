#include "client_sdk/core/replica/readout.h"

#include <utility>

namespace posewire::sdk {
namespace {

// As Pose::joint() for each, in a form that stays quick in a build that is optimised for size.
void gather_joints(const anim::Pose& pose, std::span<Transform> out) {
  using enum anim::Pose::Row;
  const std::size_t row = pose.stride();
  const float* at = pose.values().data();
  for (Transform& joint : out) {
    joint.translation = {at[kTx * row], at[kTy * row], at[kTz * row]};
    joint.rotation = {at[kQx * row], at[kQy * row], at[kQz * row], at[kQw * row]};
    joint.scale = {at[kSx * row], at[kSy * row], at[kSz * row]};
    ++at;
  }
}

}  // namespace

std::span<const Transform> Readout::local_pose(const anim::Rig& rig, const DrawnPose& drawn) {
  if (std::exchange(has_local_pose_, true)) return local_pose_;
  const std::span<const anim::Joint> joints = rig.joints();
  local_pose_.resize(joints.size());
  if (!rig.layout().has_pre_or_post) {
    gather_joints(drawn.pose, local_pose_);
    return local_pose_;
  }
  for (std::size_t index = 0; index < joints.size(); ++index)
    local_pose_[index] = to_plain(anim::local_transform(joints[index], drawn.pose.joint(index)));
  return local_pose_;
}

std::span<const WorldTransform> Readout::world_pose(const anim::Rig& rig, const DrawnPose& drawn,
                                                    const Placement& root, Scratch& scratch) {
  if (std::exchange(has_world_pose_, true) && world_root_ == root) return world_pose_;
  world_root_ = root;
  scratch.model.resize(drawn.pose.joint_count());
  anim::local_to_model(rig, drawn.pose, scratch.model);
  world_pose_.resize(scratch.model.size());
  for (std::size_t index = 0; index < world_pose_.size(); ++index)
    world_pose_[index] = anim::to_world(root, scratch.model[index]);
  return world_pose_;
}

std::string_view Readout::lend(std::string_view name) {
  for (std::size_t index = 0; index < names_lent_; ++index) {
    if (names_[index] == name) return names_[index];
  }
  if (names_lent_ == names_.size()) names_.emplace_back();
  return names_[names_lent_++] = name;
}

std::span<const TrackState> Readout::tracks(const state::Timeline& timeline, RoomTime time) {
  timeline.states_at(time, tracks_);
  // A game may stop tracks as it goes through them, and predicting that moves the timeline's names.
  for (TrackState& state : tracks_) {
    state.track = lend(state.track);
    state.state = lend(state.state);
  }
  return tracks_;
}

}  // namespace posewire::sdk
