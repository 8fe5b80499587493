#pragma once

#include <posewire/types.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/anim/bake/bound_clip.h"
#include "common/anim/bake/root_motion.h"
#include "common/anim/data/rig.h"
#include "common/state/playhead.h"

namespace posewire::state {

using AssetId = std::uint32_t;  // One version of a rig or clip in a room. Never reused.
using PlayId = std::uint64_t;   // One play on one character. Never reused; 0 is none.

// Plays that a viewer starts by itself are numbered from here, clear of the server's.
inline constexpr PlayId kFirstLocalPlay = PlayId{1} << 62;

// All that timing and events need of a clip, which a viewer knows even without its curves.
struct ClipInfo {
  AssetId id = 0;
  std::string name;
  std::vector<std::string> aliases;  // Such as "hero/#3".
  double duration = 0;
  bool looped = false;
  Priority priority = Priority::kAction;
  std::vector<Marker> markers;

  bool answers_to(std::string_view candidate) const;
  // The fastest that it may loop, which bounds the events that one track can cause.
  double top_speed(bool when_looped) const;
};

// A clip's curves made ready for one rig.
struct Binding {
  std::shared_ptr<const anim::BoundClip> bound;  // On a viewer, null until the curves arrive.
  anim::RootTravel travel;                       // What was taken out, if played in place.
  float reach = 0;  // About the furthest that it takes a joint from the character's root.
};

struct Playable {
  std::shared_ptr<const ClipInfo> info;
  std::shared_ptr<const Binding> binding;
  explicit operator bool() const { return info != nullptr; }
};

// A version of a track's clip that a load has replaced, and that is fading out of the track.
struct ReplacedClip {
  Playable clip;
  Playable additive_base;
  float share = 1;  // Of the track's weight, at the latest replacement.
};

// The viewer's command that caused a change, so that its sender can match it to a prediction.
struct Origin {
  std::uint32_t viewer = 0;
  std::uint64_t request = 0;
  bool operator==(const Origin&) const = default;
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
  Playable clip;
  Playable additive_base;  // Set for an additive track.
  std::shared_ptr<const anim::JointSet> mask;
  Priority priority = Priority::kAction;
  bool hold = false;
  bool root_motion = false;
  Duration end_fade{0};

  RoomTime played_at;
  RoomTime stopped_at = kNever;  // By a command; `weight` is then the fade-out.
  Playhead playhead;
  Ramp weight;

  PlayId leader = 0;     // The track whose phase this one follows.
  double own_speed = 1;  // Its speed once it follows nothing.

  std::vector<ReplacedClip> replaced;
  RoomTime replaced_at;

  double duration() const { return clip.info->duration; }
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
  // The change that fades it out from wherever its weight is.
  Track faded_out(RoomTime now, Duration fade) const;
};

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
