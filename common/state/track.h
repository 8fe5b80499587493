#pragma once

#include <posewire/types.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/anim/data/rig.h"
#include "common/state/clip_info.h"
#include "common/state/playhead.h"

namespace posewire::state {

using PlayId = std::uint64_t;  // One play on one character. Never reused; 0 is none.

// Plays that a viewer starts by itself are numbered from here, clear of the server's.
inline constexpr PlayId kFirstLocalPlay = PlayId{1} << 62;

// A version of a track's clip that a load has replaced, and that is fading out of the track.
struct ReplacedClip {
  Playable clip;
  Playable additive_base;
  float share = 1;  // Of the track's weight, at the latest replacement.

  bool operator==(const ReplacedClip&) const = default;
};

// The viewer's command that caused a change, so that its sender can match it to a prediction.
struct Origin {
  std::uint32_t viewer = 0;
  std::uint64_t request = 0;
  // 0 unless it is that viewer's.
  std::uint64_t request_of(std::uint32_t sender) const {
    return sender != 0 && sender == viewer ? request : 0;
  }

  bool operator==(const Origin&) const = default;
};

// What changes too often to be sent reliably, and comes to a viewer in the character's controls.
// The track's own value is then right only at its `since`. Nothing is streamed in a room itself.
struct Streamed {
  bool weight = false;
  bool time = false;

  explicit operator bool() const { return weight || time; }
  bool operator==(const Streamed&) const = default;
};

// One play of a clip, as it stands from `since` until its next change. Nothing in it accumulates.
struct Track {
  static constexpr Duration kReplaceFade = std::chrono::milliseconds(200);
  static constexpr std::size_t kMaxReplaced = 3;

  PlayId id = 0;
  RoomTime since;
  bool sought = false;  // This change moved the playhead by a jump.
  Origin origin;

  std::string name;
  std::string group;
  std::string key;  // Of the play, on the server and for the character's owner.
  Playable clip;
  Playable additive_base;  // Set for an additive track.
  std::shared_ptr<const anim::JointSet> mask;
  Priority priority = Priority::kAction;
  bool hold = false;
  bool root_motion = false;
  bool root_turn = false;
  bool whole_travel = false;
  bool model_space = false;
  Streamed streamed;
  float marker_weight = 0;
  Duration end_fade{0};

  RoomTime played_at;
  RoomTime stopped_at = kNever;  // By a command; `weight` is then the fade-out.
  Playhead playhead;
  Ramp weight;           // Its time scale is the track's.
  PlayId leader = 0;     // The track whose phase this one follows.
  double own_speed = 1;  // As it was asked for, before the time scale, a blend's pace or a leader.

  anim::MarkerChoice marker_choice;  // Of a blend.

  // Each stay in a machine's state is a track, whose weight is multiplied by the machine's.
  PlayId machine = 0;
  std::string state;
  double cycles = 0;  // How many the stay had lasted at `since`.

  std::vector<ReplacedClip> replaced;
  RoomTime replaced_at;

  double duration() const { return clip.info->duration; }
  float time_scale() const { return weight.time_scale; }
  double cycles_at(RoomTime time) const;
  // These two leave out a machine and the controls. A Timeline gives the whole answer.
  double time_at(RoomTime time) const { return playhead.place_at(time, duration()).time; }
  float weight_at(RoomTime time) const;
  // How much of its weight the replaced clips still have.
  float replaced_share_at(RoomTime time) const;

  RoomTime stops_at() const;  // When its fade-out begins, unless something changes.
  RoomTime ends_at() const;   // When it is over, unless something changes.
  // Both agree with the events reported by a tick at that time.
  bool is_playing_at(RoomTime time) const { return stops_at() > time + TickRate::kSlack; }
  bool has_ended_at(RoomTime time) const { return ends_at() <= time + TickRate::kSlack; }

  // A copy to be edited into the change that takes effect at `now`.
  Track changed_at(RoomTime now) const;
  // The same for what only follows from another change, and so keeps that one's origin.
  Track amended_at(RoomTime now) const;
  // The change that fades it out from wherever its weight is.
  Track faded_out(RoomTime now, Duration fade) const;

  // These edit a change, from its `since` on.
  void run_at(double speed);  // Clamped to what its clip allows.
  // A follower's speed is left to resync(), and a blend's is only a guess until pace().
  void set_own_speed(double speed);
  void set_time_scale(float scale);

  bool operator==(const Track&) const = default;
};

// Of a Play or a Track.
anim::InPlace in_place_of(const auto& play) {
  if (play.root_turn) return anim::InPlace::kTurn;
  return play.root_motion ? anim::InPlace::kTravel : anim::InPlace::kNo;
}

// Calls `visit` with each Playable that the track draws on.
template <typename SomeTrack, typename Visit>
void for_each_clip(SomeTrack& track, Visit&& visit) {
  visit(track.clip);
  if (track.additive_base) visit(track.additive_base);
  for (auto& old : track.replaced) {
    visit(old.clip);
    if (old.additive_base) visit(old.additive_base);
  }
}

}  // namespace posewire::state
