#pragma once

#include <posewire/commands.h>
#include <posewire/result.h>

#include <map>
#include <vector>

#include "common/anim/data/rig.h"
#include "common/state/playhead.h"

namespace posewire::state {

// The joints that `pose` commands have set over the clips. A pure function of time between
// commands, and that time is on the character's own clock.
class OutsidePose {
 public:
  // Returns whether the pose is cut. A fade of 0 is a cut, except on joints that were set a moment
  // ago: a game that sets a joint again and again is drawing a motion. An owner's
  // arrives unevenly, so its steps are given a fade of `smoothing`.
  Result<bool> set(const anim::Rig& rig, const SetPose& command, RoomTime now, RoomTime room_time,
                   std::optional<Duration> smoothing = std::nullopt);
  // Hands every joint back to the clips.
  void release(RoomTime now, Duration fade);

  bool empty() const { return joints_.empty(); }
  // Adds the joints that it moves to `moved`.
  void apply(RoomTime now, anim::Pose& pose, anim::JointSet& moved) const;
  // Drops the joints that have been handed back.
  void forget_released(RoomTime now);

  // The commands that would set the same on a new character, with fades taken as done.
  std::vector<SetPose> as_commands(const anim::Rig& rig) const;

 private:
  // Values are kept multiplied by their weight: a fade that interrupts another is then still one
  // straight line, and starts exactly where the other was.
  template <typename Value>
  struct Channel {
    Ramp weight;
    Value from = Value() * 0.0F;
    Value to = Value() * 0.0F;

    Value weighted_at(RoomTime now) const;
    void retarget(const Value& value, float target_weight, RoomTime now, Duration fade);
    bool is_released(RoomTime now) const { return weight.to == 0 && now >= weight.end(); }
  };
  struct Override {
    Channel<glm::vec3> position;
    Channel<glm::quat> rotation;
    RoomTime set_at = RoomTime::min();  // On the room's clock.

    void reweigh(float weight, RoomTime now, Duration fade);
  };

  std::map<std::size_t, Override> joints_;
};

}  // namespace posewire::state
