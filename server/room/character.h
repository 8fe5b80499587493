#pragma once

#include <posewire/commands.h>

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "common/state/rules.h"
#include "common/state/timeline.h"
#include "server/physics/environment.h"
#include "server/room/history.h"
#include "server/room/hit_shapes.h"
#include "server/room/library.h"
#include "server/room/live_pose.h"
#include "server/room/outside_pose.h"
#include "server/room/timeline_digest.h"

namespace posewire::physics {
class Articulation;
}

namespace posewire::room {

using CharacterId = std::uint64_t;  // Rises with each spawn in a room.

// One animated thing in a room. Commands act on its open tick, which finish_tick() then makes the
// newest of its history. Clips are evaluated only when someone asks for the pose.
class Character {
 public:
  struct Setup {
    CharacterId id = 0;
    Spawn spawn;  // With `allowed_clips` by their full names.
    std::shared_ptr<const RigVersion> rig;
    anim::JointSet allowed_joints;
    TickRate rate{1};
    Tick first_tick = 0;
    std::size_t history_ticks = 0;
  };

  explicit Character(Setup setup);
  ~Character();
  Character(const Character&) = delete;
  Character& operator=(const Character&) = delete;

  CharacterId id() const { return setup_.id; }
  const std::string& name() const { return setup_.spawn.character; }
  const Spawn& spawn() const { return setup_.spawn; }
  const RigVersion& rig_version() const { return *setup_.rig; }
  const std::shared_ptr<const RigVersion>& shared_rig() const { return setup_.rig; }
  const anim::Rig& rig() const { return *setup_.rig->asset->rig(); }
  const anim::JointSet& allowed_joints() const { return setup_.allowed_joints; }
  TickRate rate() const { return rate_; }
  Tick first_tick() const { return setup_.first_tick; }

  // The open tick.
  state::PlayId next_play_id() const { return last_play_ + 1; }
  void record(state::Changes changes, state::Origin origin = {});
  void move(const Move& move);
  Status set_pose(const SetPose& pose);
  void release_pose(Duration fade) { outside_.release(now(), fade); }
  void stream_pose(RoomTime stamp, const anim::Pose& pose, const anim::JointSet& joints);
  Status drive(const Drive& drive);
  Status impulse(const Impulse& impulse);
  Status set_shapes(const SetShapes& shapes);
  void set_hidden(const std::string& viewer, bool hidden);
  void despawn() { despawned_ = true; }

  void finish_tick(const physics::Environment& environment);
  // Call once the finished tick has been sent.
  void open_next_tick();

  const state::Timeline& timeline() const { return timeline_; }
  const TimelineDigest& digest() const { return digest_; }
  const Placement& root() const { return root_; }
  const History& history() const { return history_; }
  const OutsidePose& outside_pose() const { return outside_; }
  std::vector<Drive> drive_settings() const;
  const std::vector<HitShape>& custom_shapes() const { return custom_shapes_; }
  const HitShapes& hit_shapes() const;
  const std::set<std::string, std::less<>>& hidden_from() const { return hidden_from_; }
  bool despawned() const { return despawned_; }
  // Whether, in the open or just finished tick, it appeared, teleported, or was hidden or shown.
  bool sight_changed() const { return sight_changed_at_ == tick_; }

  // The final pose of the newest finished tick, and a number that changes whenever that pose does.
  const anim::Pose& pose() const;
  std::uint64_t pose_revision() const;
  // The joints in it that do not come from the clips alone.
  const anim::JointSet& departed_joints() const { return departed_; }

  // The clips alone at any time in the history; and the final pose of a tick in it.
  void clip_pose_at(RoomTime time, anim::Pose& out) const;
  void pose_at(Tick tick, anim::Pose& out) const;

 private:
  RoomTime now() const { return rate_.time_of(tick_); }
  bool is_simulated() const;
  void wake_physics();
  void evaluate_departures(const physics::Environment& environment, bool jumped);

  // What every tick touches comes first, and together.
  Tick tick_;
  Tick sight_changed_at_;
  TickRate rate_;
  bool despawned_ = false;
  bool teleported_ = false;
  bool pose_cut_ = false;
  bool next_pose_cut_ = false;
  bool departed_any_ = false;
  std::uint8_t teleports_ = 0;
  std::uint8_t jumps_ = 0;
  TimelineDigest digest_;
  Placement root_;
  History history_;
  std::unique_ptr<LivePose> live_;
  std::unique_ptr<physics::Articulation> articulation_;
  OutsidePose outside_;

  Setup setup_;
  std::set<std::string, std::less<>> hidden_from_;
  state::Timeline timeline_;
  state::PlayId last_play_ = 0;

  std::vector<HitShape> custom_shapes_;
  mutable std::unique_ptr<HitShapes> hit_shapes_;

  // The newest pose, and what it was made from.
  mutable anim::Pose pose_;
  mutable Tick pose_tick_ = -1;
  mutable std::uint64_t pose_revision_ = 0;
  mutable std::vector<anim::Layer> pose_layers_;
  mutable bool pose_is_of_layers_ = false;
  anim::JointSet departed_;
};

}  // namespace posewire::room
