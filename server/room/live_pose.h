#pragma once

#include <vector>

#include "common/anim/data/rig.h"
#include "common/playout/playout_clock.h"
#include "common/state/playhead.h"

namespace posewire::room {

// A pose that an owner streams every frame, buffered against jitter. Each joint fades in when it
// first appears, and back to the clips when it no longer does.
class LivePose {
 public:
  explicit LivePose(std::size_t joint_count);

  // `stamp` is on the sender's clock. A sample that playback has passed is dropped.
  void add(RoomTime stamp, const anim::Pose& pose, const anim::JointSet& joints, RoomTime now);

  // Call once a tick. Adds the joints that it moves to `moved`.
  void apply(RoomTime now, anim::Pose& pose, anim::JointSet& moved);

  // Whether the stream has stopped and faded out.
  bool is_over(RoomTime now) const;

 private:
  struct Sample {
    RoomTime stamp;
    anim::Pose pose;
    anim::JointSet joints;
  };
  struct JointState {
    state::Ramp weight;
    Trs last;
  };

  void drop_oldest();

  playout::PlayoutClock clock_;
  std::vector<Sample> samples_;  // The first `count_` in stamp order; the rest are kept for reuse.
  std::size_t count_ = 0;
  std::vector<JointState> joints_;
  RoomTime heard_at_;
};

}  // namespace posewire::room
