#pragma once

#include <posewire/client.h>

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client_sdk/core/replica/scratch.h"
#include "common/base/prefetch.h"
#include "common/state/timeline.h"

namespace posewire::sdk {

// A character's pose and tracks in the public types, and the memory that the game's spans point to.
class Readout {
 public:
  void pose_changed() { has_local_pose_ = has_world_pose_ = false; }
  // The game's views end with each update.
  void take_back_names() { names_lent_ = 0; }

  void prefetch_local_pose() const {
    if (!has_local_pose_) prefetch_all(local_pose_);
  }
  std::span<const Transform> local_pose(const anim::Rig& rig, const DrawnPose& drawn);
  std::span<const WorldTransform> world_pose(const anim::Rig& rig, const DrawnPose& drawn,
                                             const Placement& root, Scratch& scratch);
  std::span<const TrackState> tracks(const state::Timeline& timeline, RoomTime time);

 private:
  std::string_view lend(std::string_view name);

  bool has_local_pose_ = false;
  bool has_world_pose_ = false;
  std::vector<Transform> local_pose_;
  std::vector<WorldTransform> world_pose_;
  Placement world_root_;  // A prediction on its parent may move it within a frame.
  std::vector<TrackState> tracks_;
  std::deque<std::string> names_;  // The first `names_lent_`; the rest are kept for reuse.
  std::size_t names_lent_ = 0;
};

}  // namespace posewire::sdk
