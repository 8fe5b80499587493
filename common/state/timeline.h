#pragma once

#include <posewire/events.h>

#include <algorithm>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "common/anim/eval/blend.h"
#include "common/state/controls.h"
#include "common/state/parameters.h"
#include "common/state/track.h"

namespace posewire::state {

// The versions of one play, oldest first. Never empty.
using PlayHistory = std::vector<Track>;

// The version in force at a time, or null before the first.
const Track* version_at(const PlayHistory& play, RoomTime time);

// The versions that took effect after a time; and those with the one that was in force then, unless
// the play had ended.
std::span<const Track> changes_after(const PlayHistory& play, RoomTime time);
std::span<const Track> versions_after(const PlayHistory& play, RoomTime time);

// One character's tracks and parameters, and their recent changes. The server and every viewer hold
// the same timeline, and so agree on every pose and event without being told of them. The exception
// is what changes too often to send, which a viewer's timeline reads from its controls.
class Timeline {
 public:
  // Adds a change, which replaces any to that play from the same moment on.
  void record(Track change);
  // Ranks a play as if it were the latest.
  void move_to_end(PlayId id);
  // Drops what no question about `time` or later needs.
  void forget_before(RoomTime time);
  // forget_before() finds nothing to drop before this time.
  RoomTime first_forgettable() const;

  Parameters& parameters() { return parameters_; }
  const Parameters& parameters() const { return parameters_; }
  // It changes every track and fade that is under way. Followers need resync() afterwards.
  void set_time_scale(RoomTime now, float scale);
  float time_scale() const { return time_scale_; }  // For the tracks that are played next.
  // The source must outlive the timeline and its copies.
  void read_controls_from(const ControlSource* source) { controls_ = source; }
  const ControlSource* controls() const { return controls_; }

  // In play order, except that a machine's states come right after it.
  std::span<const PlayHistory> plays() const { return plays_; }
  const PlayHistory* find(PlayId id) const;
  // The track of that name that is playing, or failing that the one named after a clip that
  // answers to it. A machine's states are not found, since only it may change them.
  const Track* playing(std::string_view name, RoomTime time) const;

  // Visits the tracks that have begun and not ended, in play order.
  template <typename Visit>
  void for_each_at(RoomTime time, Visit&& visit) const {
    for (const PlayHistory& play : plays_) {
      const Track* track = version_at(play, time);
      if (track != nullptr && !track->has_ended_at(time)) visit(*track);
    }
  }

  // What is in force at a time. A track must be the version that this timeline has for that time.
  float parameter(std::string_view name, RoomTime time) const;
  float time_scale_at(RoomTime time) const;  // Without controls, only the latest is known.
  anim::Mix mix_of(const ClipInfo& blend, RoomTime time) const;
  Motion motion_of(const Track& track, RoomTime time) const;
  float weight_of(const Track& track, RoomTime time) const;  // With its machine's.
  bool is_weight_streamed(const Track& track, RoomTime time) const;
  // The track with what is streamed filled in, for the rules to work on.
  Track resolved(const Track& track, RoomTime time) const;
  // The same for all that are in force; nothing if this timeline will do as it is.
  std::optional<Timeline> resolved_at(RoomTime time) const;

  bool has_curves_at(RoomTime time) const;

  // These replace the contents of `out`. A clip whose curves have not arrived gives no layer.
  void layers_at(RoomTime time, std::vector<anim::Layer>& out) const;
  void states_at(RoomTime time, std::vector<TrackState>& out) const;

  // Whether the pose is cut in (from, to]: by a fade of 0, a seek, a step in a blend's
  // parameter, or a loop whose ends differ.
  bool jumps(RoomTime from, RoomTime to) const;

  // How far root-motion tracks carry the character in (from, to], each by its share of the root
  // joint.
  anim::RootStep root_motion(RoomTime from, RoomTime to, Ties ties) const;

 private:
  const Track* next_version(const Track& track) const;
  const Track* machine_of(const Track& track, RoomTime time) const;
  float own_weight_of(const Track& track, RoomTime time) const;

  std::vector<PlayHistory> plays_;
  Parameters parameters_;
  float time_scale_ = 1;
  const ControlSource* controls_ = nullptr;
};

// Visits the versions of tracks that took effect after a time, in play order.
template <typename Visit>
void for_each_change_after(const Timeline& timeline, RoomTime time, Visit&& visit) {
  for (const PlayHistory& play : timeline.plays())
    std::ranges::for_each(changes_after(play, time), std::ref(visit));
}

// Visits each version of a play with the part of (from, to] in which it runs.
template <typename Visit>
void for_each_stretch(const PlayHistory& play, RoomTime from, RoomTime to, Visit&& visit) {
  const Track* first = version_at(play, from);
  auto index = static_cast<std::size_t>(first != nullptr ? first - play.data() : 0);
  for (; index < play.size() && play[index].since <= to; ++index) {
    const Track& track = play[index];
    const RoomTime superseded = index + 1 < play.size() ? play[index + 1].since : kNever;
    const RoomTime begin = std::max(from, track.since);
    const RoomTime end = std::min({to, superseded, track.ends_at()});
    if (begin <= end && end > from) visit(track, begin, end);
  }
}

}  // namespace posewire::state
