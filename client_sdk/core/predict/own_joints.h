#pragma once

#include <posewire/client.h>

#include <map>

#include "common/state/outside_pose.h"

namespace posewire::sdk {

// The joints that an owner poses or streams, as it sees them.
//
// The server's frames carry the same joints a round trip late, already blended with the clips. So
// each channel that the owner touches is *held*: worked out here from the clips, by the server's
// rules, and shown in place of the server's. Once the server's has caught up, or has been refused,
// the hold fades and the frames take over. Physics is the server's alone, and wins over any hold.
class OwnJoints {
 public:
  // The character without its owner's predictions.
  struct Underlying {
    const anim::Rig& rig;
    const anim::Pose& server;
    const anim::Pose& clips;
  };

  // Its joints must be the rig's.
  void pose(const SetPose& command, CommandId id, const Underlying& under, RoomTime now);
  void stream(const anim::Pose& pose, const anim::JointSet& joints, RoomTime now);

  void refused(CommandId id);
  void answered(CommandId last, RoomTime applied_at);
  void stop_streaming(RoomTime now);

  void advance(const anim::JointSet& simulated, float time_scale, RoomTime now);
  bool is_idle() const { return is_idle_; }
  bool needs_clips() const { return !outside_.empty(); }

  // `pose` is the server's. `clips` is only read if it is needed, and is spoilt.
  void apply(anim::Pose& clips, RoomTime now, anim::Pose& pose) const;

 private:
  struct Hold {
    void take(CommandId id, Duration own_fade);
    bool is_over(RoomTime now) const { return share.to == 0 && now >= share.end(); }

    state::Ramp share;
    CommandId command = 0;
    RoomTime applied_at = kNever;  // On the server,
    Duration fade{0};              // where it then takes this long to show.
  };
  struct Joint {
    bool was_posed = false;
    Hold position;
    Hold rotation;
    Hold live;
    Trs streamed;
    state::Ramp simulated;
  };

  void start_from_screen(std::size_t index, bool position, bool rotation, const Underlying& under,
                         RoomTime now);

  std::map<std::size_t, Joint> joints_;
  state::OutsidePose outside_;
  RoomTime own_time_;  // The character's clock, which a time scale slows.
  std::optional<RoomTime> advanced_to_;
  bool is_idle_ = true;
};

}  // namespace posewire::sdk
