#include "client_sdk/core/replica/readout.h"

#include <utility>

namespace posewire::sdk {

std::span<const Transform> Readout::local_pose(const anim::Rig& rig, const DrawnPose& drawn) {
  if (std::exchange(has_local_pose_, true)) return local_pose_;
  const std::span<const anim::Joint> joints = rig.joints();
  local_pose_.resize(joints.size());
  const bool offset = rig.layout().has_pre_or_post;
  for (std::size_t index = 0; index < joints.size(); ++index) {
    const Trs animated = drawn.pose.joint(index);
    local_pose_[index] =
        to_plain(offset ? anim::local_transform(joints[index], animated) : animated);
  }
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
