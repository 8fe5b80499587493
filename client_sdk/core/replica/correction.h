#pragma once

#include <vector>

#include "client_sdk/core/replica/drawn_pose.h"
#include "common/state/track.h"

namespace posewire::sdk {

// Hides the jump when a late frame or record changes what should have been on screen: the
// difference is added back, and melts away.
class Correction {
 public:
  // Long enough not to be seen as a jump, and short enough not to be taken for motion.
  static constexpr Duration kLength = std::chrono::milliseconds(100);

  // `shown` was drawn at `time`, and `revised` is what is now known of that moment. A cut between
  // them is meant to be seen, so it is left.
  void absorb(const DrawnPose& shown, const DrawnPose& revised, RoomTime time);

  void apply(RoomTime time, Placement& root) const;
  void apply(RoomTime time, anim::Pose& pose) const;

 private:
  state::Ramp remaining_;
  Placement root_;
  std::vector<Trs> joints_;  // Differences; for a rotation, the turn from revised to shown.
};

}  // namespace posewire::sdk
