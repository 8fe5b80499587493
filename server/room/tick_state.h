// A finished tick, as a value. Replication, rewind and the recorder read this and never the room,
// so they can run on any number of threads, and anything that can make one can feed them.
//
// A copy stays as it is however the room goes on. It is cheap too: what has not changed from one
// tick to the next is shared.
#pragma once

#include <posewire/commands.h>
#include <posewire/events.h>

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/protocol/records.h"
#include "common/state/track_events.h"
#include "server/room/catalog.h"
#include "server/room/history.h"

namespace posewire::room {

// What is fixed when a character spawns. An `assign` replaces it with a copy that has the new
// owner.
struct CharacterInfo {
  CharacterId id = 0;
  Spawn spawn;  // With `allowed_clips` by their full names.
  std::shared_ptr<const RigVersion> rig_version;
  anim::JointSet allowed_joints;
  Tick first_tick = 0;

  const std::string& name() const { return spawn.character; }
  const anim::Rig& rig() const { return *rig_version->asset->rig; }
  bool allows_clip(std::string_view clip) const;  // To its owner.
};

using ViewerNames = std::set<std::string, std::less<>>;

struct CharacterState {
  std::shared_ptr<const CharacterInfo> info;
  CopyOnWrite<state::Timeline> timeline;  // It reaches back as far as the history does.
  CopyOnWrite<ViewerNames> hidden_from;
  std::shared_ptr<const wire::Overruling> overruling;  // Null until its owner is first overruled.
  std::uint32_t timeline_revision = 0;  // Changes whenever a track may have another clip or mask.
  float reach = 0;  // The furthest that any of its clips takes a joint from the root.
  std::vector<std::uint16_t> carriers;  // The joints that something is attached to, each once.

  // What happened in this tick.
  bool tracks_changed = false;
  bool controls_changed = false;  // A parameter or its time scale may have.
  bool relevancy_changed =
      false;  // It spawned, teleported, or was assigned, hidden, shown, attached or detached.
  bool overruling_changed = false;
  bool despawned = false;

  // What state::evaluate() needs: for its clips alone, and for all that one tick had.
  state::PoseState pose_state() const { return {info->rig(), *timeline, info->spawn.ties}; }
  state::PoseState pose_state(const Sample& sample) const {
    return {info->rig(), *timeline, info->spawn.ties, sample.overrides, sample.constraints()};
  }
  anim::JointSet joints_beyond_clips(const Sample& sample) const {
    return state::joints_of(sample.overrides) |
           anim::joints_moved_by(info->rig(), sample.constraints());
  }
  anim::RootStep root_motion(RoomTime from, RoomTime to) const {
    return timeline->root_motion(from, to, info->spawn.ties);
  }
};

// Where a viewer's interest is centred.
struct FocusState {
  std::string viewer;
  glm::dvec3 position{0};
  bool jumped = false;  // In this tick it was set, or the character that it follows teleported.
};

struct TickState {
  TickRate rate;
  Tick tick = 0;
  std::vector<CharacterState> characters;  // By id. One that despawns is here for a last tick.
  History history;                         // Its newest samples are in the order of `characters`.
  std::vector<FocusState> foci;            // By viewer.
  std::shared_ptr<const Catalog> catalog;
  std::vector<state::AssetId> freed_assets;  // Since the tick before.

  RoomTime time() const { return rate.time_of(tick); }
  RoomTime previous_time() const { return rate.time_of(tick - 1); }

  // Null if there is none.
  const CharacterState* find(CharacterId id) const;
  const FocusState* focus_of(std::string_view viewer) const;

  // These take one of `characters`. A tick outside its history gives the nearest one in it.
  Tick oldest_tick(const CharacterState& character) const;
  Tick nearest_tick(const CharacterState& character, Tick wanted) const;
  const Sample& sample_at(const CharacterState& character, Tick wanted) const;
  void pose_at(const CharacterState& character, Tick wanted, state::PoseScratch& scratch,
               anim::Pose& out) const;

  // Visits this tick's track events, by character and then by time.
  void for_each_event(std::vector<state::TrackEvent>& scratch,
                      const std::function<void(const Event&)>& visit) const;
  // For a caller that does not mind allocating.
  void for_each_event(const std::function<void(const Event&)>& visit) const {
    std::vector<state::TrackEvent> scratch;
    for_each_event(scratch, visit);
  }
};

}  // namespace posewire::room
