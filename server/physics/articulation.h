// The force-based joints of one character. docs/physics.md describes the model.
#pragma once

#include <posewire/commands.h>
#include <posewire/result.h>

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "common/anim/data/rig.h"
#include "common/base/time.h"
#include "server/physics/assembly.h"
#include "server/physics/environment.h"
#include "server/physics/headroom.h"
#include "server/physics/return_blend.h"
#include "server/physics/settings.h"

namespace posewire::physics {

// What the animation asks for at one tick.
struct Target {
  Placement root;
  const anim::Pose* pose = nullptr;
  bool teleported = false;  // The root cut since the last tick.
  bool jumped = false;      // The pose cut since the last tick.
  float time_scale = 1;     // Of the character's clock, since the last tick.
};

// Commands are checked at once, and take effect when the next step has ended: those of tick n come
// before the step to tick n, and first act between n and n + 1. So do the rig file's own settings,
// and the first step leaves the character exactly at its target.
class Articulation {
 public:
  // Whether the rig file has force-based joints.
  static bool needed_by(const anim::Rig& rig);

  // `before` and `now` are the targets of the two ticks before that of the first step, so that
  // bodies start with the animation's velocity. For a new character both are the first step's.
  Articulation(std::shared_ptr<const anim::Rig> rig, const Target& before, const Target& now,
               Duration tick);

  // Checked whole before anything changes.
  Status drive(const Drive& command);
  // On a kinematic joint it is accepted and moves nothing.
  Status impulse(const Impulse& command);

  // Advances one tick to `target`, and writes the final animated transforms into `pose`, which
  // starts as a copy of *target.pose. It allocates only in the step after a command.
  void step(const Environment& environment, const Target& target, anim::Pose& pose);

  // Those whose transform the last step wrote.
  const anim::JointSet& moved_joints() const { return moved_; }

  // All joints are kinematic, and no blend or command is under way, so steps may be skipped.
  bool idle() const { return !assembly_ && blends_.empty() && !changed_; }
  // Catches up on skipped steps, as the constructor does. Call it before drive() on an idle one.
  void resume(const Target& before, const Target& now);

  // The translations and rotations that it writes are bit for bit the same each tick. It must still
  // be stepped, to see what wakes it.
  bool asleep() const;

  // Whether its body, and not just a hat, has been let go, and so stays in the world whatever the
  // root does.
  bool has_loose_body() const { return assembly_ && assembly_->has_loose_body(); }

  // Commands that rebuild the current settings on a fresh character. They name no character.
  std::vector<Drive> settings() const { return to_commands(*rig_, requested_); }
  // The `start` of a command that no step has taken up yet.
  std::vector<JointPose> waiting_starts() const;

 private:
  struct Blend {
    std::size_t joint = 0;
    ReturnBlend curve;
    bool fallen = false;  // Nothing held the joint, so it may be rising from the ground.
    glm::vec3 lift{0};
  };
  struct Blow {
    std::size_t joint = 0;
    Spatial impulse;
  };

  void place_bodies(anim::Pose& pose);
  void hold_still(const Target& target, anim::Pose& pose);
  void advance_root(const Target& target);
  void advance_pose(const Environment& environment, const Target& target, anim::Pose& pose);
  void apply_blends(anim::Pose& pose) const;
  void lift_blends(const Environment& environment, const Target& target, anim::Pose& pose);
  void apply_settings();
  void begin_blend(std::size_t joint);

  std::shared_ptr<const anim::Rig> rig_;
  double unscaled_tick_;
  double tick_;  // The last step's length on the character's clock.
  std::vector<JointSettings> active_;
  std::vector<JointSettings> requested_;
  std::vector<double> fades_;  // Of each joint's requested return to kinematic.
  bool changed_ = false;
  std::vector<Blow> blows_;
  std::vector<std::pair<std::size_t, JointPose>> starts_;

  // The last two ticks, with cuts taken out of the difference between them.
  Stance shown_before_;
  Stance shown_;
  anim::Pose animated_before_;
  anim::Pose animated_;
  bool teleported_ = false;
  bool moved_while_held_ = false;
  anim::Pose scratch_;

  std::optional<Assembly> assembly_;
  std::vector<std::optional<JointRange>> natural_ranges_;  // Empty until a joint wants one.
  std::vector<Blend> blends_;
  std::optional<Headroom> headroom_;
  anim::JointSet moved_;
};

}  // namespace posewire::physics
