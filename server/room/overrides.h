#pragma once

#include <posewire/commands.h>

#include <memory>
#include <vector>

#include "common/state/outside_pose.h"
#include "server/physics/environment.h"
#include "server/room/live_pose.h"
#include "server/room/tick_state.h"

namespace posewire::physics {
class Articulation;
}

namespace posewire::room {

// A worker's memory for finishing characters.
struct FinishScratch {
  state::PoseScratch evaluation;
  anim::Pose animated;
  anim::Pose simulated;
};

// What takes a character's joints away from its clips, in this order: `pose` commands, a live pose
// and physics. They cannot be worked out again later, so each tick's result is kept in its Sample.
class Overrides {
 public:
  // One tick of the character, before its overrides.
  struct Step {
    state::PoseState clips;
    RoomTime time;
    RoomTime own_time;     // On the character's clock,
    float time_scale = 1;  // which ran at this pace since the last tick.
    Placement root;
    bool teleported = false;
    bool jumped = false;
  };

  Overrides();
  ~Overrides();
  Overrides(const Overrides&) = delete;
  Overrides& operator=(const Overrides&) = delete;

  state::OutsidePose& outside_pose() { return outside_; }
  const state::OutsidePose& outside_pose() const { return outside_; }
  LivePose& live_pose(const anim::Rig& rig);
  // Wakes it if need be, moving as the character did up to the `last` tick, or at rest at `root`.
  physics::Articulation& physics(const CharacterInfo& character, const Placement& root,
                                 const TickState& last);
  std::vector<Drive> drive_settings() const;
  std::vector<JointPose> waiting_starts() const;
  anim::JointSet simulated_joints() const;
  bool has_loose_body() const;

  bool empty() const { return outside_.empty() && !live_ && !articulation_; }
  // Call once a tick unless it is empty. Adds to `out`.
  void step(const Step& step, const physics::Environment& environment, FinishScratch& scratch,
            std::vector<state::Override>& out);

 private:
  bool is_simulated() const;

  std::unique_ptr<LivePose> live_;
  std::unique_ptr<physics::Articulation> articulation_;
  state::OutsidePose outside_;
};

}  // namespace posewire::room
