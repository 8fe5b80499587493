#pragma once

#include <posewire/events.h>

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include <functional>
#include "common/anim/eval/blend.h"
#include "common/state/track.h"

namespace posewire::state {

// The versions of one play, oldest first. Never empty.
using PlayHistory = std::vector<Track>;

// The version in force at a time, or null before the first.
const Track* version_at(const PlayHistory& play, RoomTime time);

// One character's tracks and their recent changes. The server and every viewer hold the same
// timeline, and so agree on every pose and event without being told of them.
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

  std::span<const PlayHistory> plays() const { return plays_; }  // In play order.
  const PlayHistory* find(PlayId id) const;
  // The track of that name that is playing, or failing that the one named after a clip that
  // answers to it.
  const Track* playing(std::string_view name, RoomTime time) const;

  // Visits the tracks that have begun and not ended, in play order.
  template <typename Visit>
  void for_each_at(RoomTime time, Visit&& visit) const {
    for (const PlayHistory& play : plays_) {
      const Track* track = version_at(play, time);
      if (track != nullptr && !track->has_ended_at(time)) visit(*track);
    }
  }

  bool has_curves_at(RoomTime time) const;

  // These replace the contents of `out`. A clip whose curves have not arrived gives no layer.
  void layers_at(RoomTime time, std::vector<anim::Layer>& out) const;
  void states_at(RoomTime time, std::vector<TrackState>& out) const;

  // Whether the pose is cut in (from, to]: by a fade of 0, a seek, or a loop whose ends differ.
  bool jumps(RoomTime from, RoomTime to) const;

  // How far root-motion tracks carry the character in (from, to], in its own space.
  glm::vec3 root_motion(RoomTime from, RoomTime to) const;

 private:
  std::vector<PlayHistory> plays_;
};

// Visits the versions of tracks that took effect after a time, in play order.
template <typename Visit>
void for_each_change_after(const Timeline& timeline, RoomTime time, Visit&& visit) {
  for (const PlayHistory& play : timeline.plays()) {
    const auto first = std::ranges::upper_bound(play, time, {}, &Track::since);
    std::for_each(first, play.end(), std::ref(visit));
  }
}

// Visits each version of a play with the part of (from, to] in which it runs.
template <typename Visit>
void for_each_stretch(const PlayHistory& play, RoomTime from, RoomTime to, Visit&& visit) {
  for (std::size_t index = 0; index < play.size() && play[index].since <= to; ++index) {
    const Track& track = play[index];
    const RoomTime superseded = index + 1 < play.size() ? play[index + 1].since : kNever;
    const RoomTime begin = std::max(from, track.since);
    const RoomTime end = std::min({to, superseded, track.ends_at()});
    if (begin <= end && end > from) visit(track, begin, end);
  }
}

}  // namespace posewire::state
