#pragma once

#include <posewire/commands.h>
#include <posewire/room_options.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "server/physics/scenery.h"
#include "server/room/batch_log.h"
#include "server/room/character.h"
#include "server/room/library.h"
#include "server/room/parallel_for.h"
#include "server/room/policy.h"
#include "server/room/roster.h"
#include "server/room/targets.h"

namespace posewire::room {

Status check(const RoomOptions& options);

// Where a viewer's interest is centred. Kept by name, whether or not that viewer is connected.
struct ViewerFocus {
  glm::dvec3 position{0};  // With a character, where that was last.
  std::string character;
  bool locked = false;  // A controller set it, so the viewer may not.
  Tick set_at = 0;
};

// A game's own say on what an owner or a viewer sends, once the room's rules have passed it. It may
// apply other commands.
using Veto = std::function<Status(std::string_view sender, const Command& command)>;

// One match or world: its assets and characters, and the commands that change them. It has no
// sockets, files, clock or threads. Each tick goes:
//
//   apply(...) any number of times;  finish_tick();  send its state();  open_next_tick();
class Room {
 public:
  // `options` must pass check(). `extra_history` keeps poses longer than rays may reach, for a
  // caller that compares viewers with the truth.
  explicit Room(RoomOptions options, Tick first_tick = 0, Duration extra_history = {});

  const RoomOptions& options() const { return options_; }
  TickRate rate() const { return TickRate(options_.tick_rate); }
  Tick tick() const { return tick_; }  // The open tick, or the one just finished.
  RoomTime time() const { return rate().time_of(tick_); }

  // Applies a command whole, or refuses it and changes nothing. A Raycast or a Sweep is only
  // checked: ask it once the tick is finished. A Load must be imported first, and given to load():
  // content::apply() does that.
  Status apply(const Command& command, const Sender& sender = {});
  // Why what the last apply() or load() did may not look as it was meant to; usually empty.
  const std::string& warning() const { return warning_; }
  // For a log: those since the last call that had not been given before.
  std::vector<std::string> take_new_warnings() { return std::exchange(new_warnings_, {}); }
  void set_veto(Veto veto) { veto_ = std::move(veto); }
  // Whether a client of the first release is watching, to which an owner's changes cost far more.
  void set_tells_whole_tracks(bool tells) { tells_whole_tracks_ = tells; }

  // What a Load does once its file is read. `saved` puts the assets in the room's saved state.
  Status load(const std::shared_ptr<const AssetPack>& pack, bool saved = false,
              std::string version = {});
  // What a SetSolid does once its file is read, which content::apply() does too. Null removes it.
  Status set_solid(const std::string& name, std::shared_ptr<const physics::Obstacle> obstacle);
  const physics::Scenery& scenery() const { return scenery_; }
  // One sample of a live pose, stamped on the sender's clock.
  Status stream_pose(const Sender& sender, std::string_view name, RoomTime stamp,
                     const anim::Pose& pose, const anim::JointSet& joints);
  // Call when a connection opens, and when the last one under a name has closed.
  void viewer_joined(const std::string& name) { roster_.joined(name); }
  void viewer_left(const std::string& name);
  // Those that have been applied since the last call, for whoever holds the connections.
  std::vector<Kick> take_kicks() { return std::exchange(kicks_, {}); }
  BatchLog& batch_log() { return batch_log_; }
  const BatchLog& batch_log() const { return batch_log_; }

  void finish_tick(const ParallelFor& parallel_for = {});
  void open_next_tick();

  // The latest finished tick. Copy it to keep it past the next command or tick.
  const TickState& state() const { return state_; }
  // A character's part in that. Null if it has not been through a tick, or has since despawned.
  const CharacterState* state_of(std::string_view name) const;

  // In spawn order. One despawned in this tick stays, marked so, until the next is opened.
  std::span<const std::unique_ptr<Character>> characters() const { return characters_; }
  const Character* find(std::string_view name) const { return named(name); }
  Result<const Character*> require(std::string_view name) const;
  float time_scale() const { return time_scale_; }
  const Library& library() const { return library_; }
  const Catalog& catalog() const { return library_.catalog(); }
  const std::map<std::string, ViewerFocus, std::less<>>& foci() const { return foci_; }

  // Seconds on the room's clock, clamped to the finished ticks in the history; by default the last.
  RoomTime past_time(std::optional<double> seconds) const;

  // These test the truth, or with a `view` what a viewer drew. The command must have passed
  // check_command(). They are in room_queries.cpp.
  std::optional<Hit> raycast(const Raycast& ray, const View& view = nullptr);
  Result<std::vector<Strike>> sweep(const Sweep& sweep, const View& view = nullptr);

 private:
  // In room_viewers.cpp.
  void publish_foci();
  void review_viewers();
  Status focus(const Focus& focus, const Sender& sender);
  Status kick(const Kick& kick);
  Status act(Character& character, const Hide& hide, const Sender& sender);
  Status act(Character& character, const Assign& assign, const Sender& sender);

  Character* named(std::string_view name) const;
  std::size_t index_of(CharacterId id) const;  // Or where it would be.

  // In room_attachments.cpp.
  Status act(Character& character, const Attach& attach, const Sender& sender);
  void finish_characters(const physics::Environment& environment, std::span<Sample> samples,
                         const ParallelFor& parallel_for);
  void carry_children(std::size_t index, const Sample& sample, FinishScratch& scratch) const;

  // In room_queries.cpp.
  Targets::Finder target_finder() const;

  // In room_owners.cpp.
  Status admit(const Command& command, const Sender& sender);
  Status admit_live_pose(const Sender& sender, const Character& character, const anim::Pose& pose,
                         const anim::JointSet& joints) const;
  Status move_for_owner(Character& character, const Move& move, const Sender& sender) const;

  Status set_solid(const SetSolid& solid);  // In room_solids.cpp.
  void note_warning();
  Status dispatch(const Command& command, Character* named, const Sender& sender);
  Status spawn(const Spawn& spawn);
  void despawn(Character& character);
  void index(Character& character);
  void unindex(const Character& character);

  Status scale_time(const TimeScale& command, Character* named);
  Status act(Character& character, const Despawn& despawn, const Sender& sender);
  Status act(Character& character, const Move& move, const Sender& sender) const;
  Status act(Character& character, const Play& play, const Sender& sender);
  Status act(Character& character, const Stop& stop, const Sender& sender);
  Status act(Character& character, StopAll stop, const Sender& sender);
  Status act(Character& character, const Adjust& adjust, const Sender& sender);
  Status act(Character& character, const SetParameters& set, const Sender& sender) const;
  Status act(Character& character, const Trigger& trigger, const Sender& sender) const;
  Status act(Character& character, const SetPose& pose, const Sender& sender) const;
  Status act(Character& character, const SwapRig& swap, const Sender& sender);
  Status record(Character& character, Result<state::Changes> changes, const Sender& sender) const;

  RoomOptions options_;
  Tick tick_;
  Tick first_tick_;
  float time_scale_ = 1;
  Library library_;
  physics::Scenery scenery_;
  std::vector<std::unique_ptr<Character>> characters_;
  boost::unordered_flat_map<std::string_view, Character*, std::hash<std::string_view>> by_name_;
  std::map<std::pair<std::string_view, CharacterId>, Character*> by_owner_;
  CharacterId last_character_ = 0;
  std::map<std::string, ViewerFocus, std::less<>> foci_;
  Roster roster_;
  std::vector<Kick> kicks_;
  BatchLog batch_log_;

  TickState state_;
  std::vector<FinishScratch> scratch_;  // By worker.
  std::vector<std::size_t> carriers_;   // Scratch too.
  std::vector<std::size_t> carried_;
  Targets targets_;
  Rewinder rewinder_;
  std::string warning_;
  std::vector<std::string> new_warnings_;
  std::set<std::size_t> warned_of_;  // Their hashes.
  Veto veto_;
  bool tells_whole_tracks_ = false;
};

}  // namespace posewire::room
