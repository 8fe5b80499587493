#pragma once

#include <posewire/commands.h>

#include <posewire/room_options.h>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "server/room/constraints.h"
#include "server/room/hit_shapes.h"
#include "server/room/overrides.h"
#include "server/room/owner_ledger.h"
#include "server/room/owner_motion.h"
#include "server/room/sender.h"
#include "server/room/tick_state.h"
#include "server/room/tracks.h"

namespace posewire::room {

// What a room keeps for a character whose owner has acted on it.
struct OwnerState {
  OwnerLedger ledger;
  OwnerMotion motion;
  RoomTime live_pose_refused_at;
};

// One animated thing in a room, as commands see it. They act on the open tick, which finish_tick()
// then publishes. Its clips are evaluated here only if something overrides them.
class Character {
 public:
  // `last` is the room's latest finished tick, here and below.
  Character(CharacterInfo info, const TickState& last);

  const CharacterInfo& info() const { return *info_; }
  CharacterId id() const { return id_; }
  const std::string& name() const { return info_->name(); }
  const Spawn& spawn() const { return info_->spawn; }
  const anim::Rig& rig() const { return info_->rig(); }

  const state::Timeline& timeline() const { return tracks_.timeline(); }
  state::PlayId next_play_id() const { return tracks_.next_play_id(); }
  // What `move` sets: while it is attached, its offset.
  const Placement& root() const { return root_; }
  // While it is attached, as the last tick left it.
  const Placement& world_root() const { return parent_ != nullptr ? world_root_ : root_; }
  Character* parent() const { return parent_; }
  int parent_joint() const { return parent_joint_; }
  std::span<Character* const> children() const { return children_; }
  const Constraints& constraints() const { return constraints_; }
  const Overrides& overrides() const { return overrides_; }
  const ViewerNames& hidden_from() const { return *hidden_from_; }
  bool is_hidden_from(std::string_view viewer) const {
    return hidden_from_->contains(viewer) ||
           (parent_ != nullptr && parent_->is_hidden_from(viewer));
  }
  bool is_attached_to(const Character& other) const {
    return parent_ != nullptr && (parent_ == &other || parent_->is_attached_to(other));
  }
  float own_time_scale() const { return own_time_scale_; }
  bool despawned() const { return despawned_; }
  CharacterShapes& shapes() { return shapes_; }
  const CharacterShapes& shapes() const { return shapes_; }

  const OwnerLedger* owner_ledger() const { return owner_ ? &owner_->ledger : nullptr; }
  OwnerState& owner(const RoomOptions& options);

  void record(state::Changes changes, state::Origin origin = {});
  void set(const SetParameters& set, const Sender& sender);
  void trigger(const std::string& name, state::Origin origin) { tracks_.trigger(name, origin); }
  void set_time_scale(float own, float of_room);
  void move(const Move& move);
  void attach(Character& parent, int joint, const Placement& offset);
  void detach();
  // For a Reach, a Look or a Plant.
  Status constrain(const auto& command) {
    const Result<bool> cuts = constraints_.set(command, constraint_context());
    if (!cuts) return cuts.error();
    pose_cut_ = pose_cut_ || *cuts;
    return {};
  }
  // How often its owner has been told that the root is not where it put it.
  std::uint32_t corrections() const { return overruling_ ? overruling_->corrections : 0; }
  void correct_owner();
  // Whether its owner gave a move before it had heard of the last correction.
  bool is_stale(const std::optional<Sender::MoveStamp>& move) const;
  // Tells its owner whether its live pose is being taken. It needs owner() first.
  void rule_on_live_pose(const Status& outcome);
  Status set_pose(const SetPose& pose, const Sender& sender);
  void release_pose(Duration fade);
  void stream_pose(RoomTime stamp, const anim::Pose& pose, const anim::JointSet& joints);
  Status drive(const Drive& drive, const TickState& last);
  Status impulse(const Impulse& impulse, const TickState& last);
  void set_hidden(const std::string& viewer, bool hidden);
  void forget_viewers(const ViewerNames& gone);
  void assign(const std::string& owner);  // It replaces info().
  void despawn() { despawned_ = true; }

  // It touches no other character, so any number may be finished at once. One that is attached must
  // first be told where its parent's joint has got to.
  void carry(const Placement& joint, bool teleported) {
    carried_on_ = joint;
    teleported_ = teleported_ || teleported;
  }
  void finish_tick(const physics::Environment& environment, FinishScratch& scratch,
                   CharacterState& state, Sample& sample);
  bool has_teleported() const { return teleported_at_ == tick_; }  // In the tick just finished.
  // Nothing will be asked any more about times before `horizon`.
  void open_next_tick(RoomTime horizon);

 private:
  RoomTime now() const { return rate_.time_of(tick_); }
  RoomTime own_time() const { return now() + clock_gain_; }
  wire::Overruling& edit_overruling();
  void step_tracks_and_root(RoomTime previous);
  void publish_overruling(CharacterState& state);
  void leave_parent();
  void take_new_root(const Placement& root);
  Constraints::Context constraint_context() const;
  void step_rigging(const Constraints::Step& step, const physics::Environment& environment,
                    Sample& sample);

  // What every tick touches comes first, and together.
  Tick tick_;
  CharacterId id_;
  TickRate rate_;
  bool despawned_ = false;
  bool relevancy_changed_ = true;
  bool teleported_ = false;
  bool turned_under_body_ = false;  // A cut for viewers, but not for physics.
  bool pose_cut_ = false;
  bool next_pose_cut_ = false;
  std::uint8_t teleports_ = 0;
  std::uint8_t jumps_ = 0;
  std::uint8_t detaches_ = 0;
  float own_time_scale_ = 1;
  float time_scale_ = 1;       // With the room's, from this tick on,
  float past_time_scale_ = 1;  // and up to it.
  Duration clock_gain_{0};     // Of its own clock on the room's.
  Tracks tracks_;
  Placement root_;
  Character* parent_ = nullptr;
  Constraints constraints_;
  std::unique_ptr<OwnerState> owner_;
  std::shared_ptr<const wire::Overruling> overruling_;
  std::shared_ptr<const CharacterInfo> info_;
  CopyOnWrite<ViewerNames> hidden_from_;
  Overrides overrides_;
  RoomTime corrected_at_;
  int parent_joint_ = anim::kNoParent;
  Tick teleported_at_ = -1;
  Placement carried_on_;
  Placement world_root_;
  std::vector<Character*> children_;

  CharacterShapes shapes_;
};

}  // namespace posewire::room
