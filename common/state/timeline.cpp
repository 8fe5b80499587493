#include "common/state/timeline.h"

#include <cmath>
#include <utility>

namespace posewire::state {
namespace {

PlayId id_of(const PlayHistory& play) {
  return play.front().id;
}

void add_layer(const Track& track, const Playable& clip, const Playable& base, double time,
               float weight, std::vector<anim::Layer>& out) {
  if (weight <= 0 || !clip.binding->bound || (base && !base.binding->bound)) return;
  out.push_back({.clip = clip.binding->bound.get(),
                 .time = static_cast<float>(time),
                 .weight = weight,
                 .priority = track.priority,
                 .mask = track.mask.get(),
                 .additive_base = base ? base.binding->bound.get() : nullptr});
}

// The replaced clips come just under the current one, at the same phase.
void add_layers(const Track& track, RoomTime now, std::vector<anim::Layer>& out) {
  const float weight = track.weight_at(now);
  const double time = track.time_at(now);
  const float replaced_share = track.replaced_share_at(now);
  float current_share = 1;
  for (const ReplacedClip& old : track.replaced) {
    const double phase = track.duration() > 0 ? time / track.duration() : 0;
    add_layer(track, old.clip, old.additive_base, phase * old.clip.info->duration,
              weight * replaced_share * old.share, out);
    current_share -= replaced_share * old.share;
  }
  add_layer(track, track.clip, track.additive_base, time, weight * current_share, out);
}

bool jumps_within(const Track& track, RoomTime from, RoomTime begin, RoomTime end) {
  const bool changes_here = track.since > from;
  const bool weight_cuts = track.weight.length == Duration(0) &&
                           track.weight.start == track.since &&
                           track.weight.from != track.weight.to;
  if (changes_here && (track.sought || weight_cuts)) return true;
  if (track.end_fade == Duration(0) && track.stopped_at == kNever && track.ends_at() == end) {
    return true;
  }
  const anim::BoundClip* bound = track.clip.binding->bound.get();
  return bound != nullptr && bound->jumps_at_wrap() &&
         track.playhead.place_at(begin, track.duration()).lap !=
             track.playhead.place_at(end, track.duration()).lap;
}

glm::vec3 travel_within(const Track& track, RoomTime begin, RoomTime end) {
  const anim::RootTravel& travel = track.clip.binding->travel;
  const ClipPlace first = track.playhead.place_at(begin, track.duration());
  const ClipPlace last = track.playhead.place_at(end, track.duration());
  return travel.at(last.time) - travel.at(first.time) +
         travel.at(track.duration()) * static_cast<float>(last.lap - first.lap);
}

}  // namespace

const Track* version_at(const PlayHistory& play, RoomTime time) {
  const auto later = std::ranges::upper_bound(play, time, {}, &Track::since);
  return later == play.begin() ? nullptr : &*std::prev(later);
}

void Timeline::record(Track change) {
  const auto found = std::ranges::find(plays_, change.id, id_of);
  PlayHistory& play = found != plays_.end() ? *found : plays_.emplace_back();
  while (!play.empty() && play.back().since >= change.since) {
    // A change with two authors confirms the prediction of neither.
    if (play.back().origin.viewer != change.origin.viewer) change.origin = {};
    play.pop_back();
  }
  play.push_back(std::move(change));
}

void Timeline::move_to_end(PlayId id) {
  const auto found = std::ranges::find(plays_, id, id_of);
  if (found != plays_.end()) std::ranges::rotate(found, found + 1, plays_.end());
}

void Timeline::forget_before(RoomTime time) {
  std::erase_if(plays_, [time](const PlayHistory& play) { return play.back().ends_at() < time; });
  for (PlayHistory& play : plays_) {
    while (play.size() > 1 && play[1].since < time) play.erase(play.begin());
    if (play.front().replaced_share_at(time) == 0) play.front().replaced.clear();
  }
}

RoomTime Timeline::first_forgettable() const {
  RoomTime first = kNever;
  for (const PlayHistory& play : plays_) {
    first = std::min(first, play.size() > 1 ? play[1].since : kNever);
    first = std::min(first, play.back().ends_at());
    if (!play.front().replaced.empty()) first = std::min(first, play.front().replaced_at);
  }
  return first;
}

const PlayHistory* Timeline::find(PlayId id) const {
  const auto found = std::ranges::find(plays_, id, id_of);
  return found == plays_.end() ? nullptr : &*found;
}

const Track* Timeline::playing(std::string_view name, RoomTime time) const {
  const Track* named = nullptr;
  const Track* aliased = nullptr;
  for_each_at(time, [&](const Track& track) {
    if (!track.is_playing_at(time)) return;
    if (track.name == name) named = &track;
    if (track.name == track.clip.info->name && track.clip.info->answers_to(name)) aliased = &track;
  });
  return named != nullptr ? named : aliased;
}

bool Timeline::has_curves_at(RoomTime time) const {
  bool all = true;
  for_each_at(time, [&](const Track& track) {
    for_each_clip(track,
                  [&](const Playable& clip) { all = all && clip.binding->bound != nullptr; });
  });
  return all;
}

void Timeline::layers_at(RoomTime time, std::vector<anim::Layer>& out) const {
  out.clear();
  for_each_at(time, [&](const Track& track) { add_layers(track, time, out); });
}

void Timeline::states_at(RoomTime time, std::vector<TrackState>& out) const {
  out.clear();
  for_each_at(time, [&](const Track& track) {
    out.push_back({.track = track.name,
                   .clip = track.clip.info->name,
                   .time = track.time_at(time),
                   .duration = track.duration(),
                   .speed = track.playhead.speed,
                   .weight = track.weight_at(time),
                   .priority = track.priority,
                   .looped = track.playhead.looped,
                   .additive = static_cast<bool>(track.additive_base),
                   .playing = track.is_playing_at(time)});
  });
}

bool Timeline::jumps(RoomTime from, RoomTime to) const {
  bool jumped = false;
  for (const PlayHistory& play : plays_) {
    for_each_stretch(play, from, to, [&](const Track& track, RoomTime begin, RoomTime end) {
      jumped = jumped || jumps_within(track, from, begin, end);
    });
  }
  return jumped;
}

glm::vec3 Timeline::root_motion(RoomTime from, RoomTime to) const {
  glm::vec3 moved(0);
  double weighted_seconds = 0;
  for (const PlayHistory& play : plays_) {
    if (!play.back().root_motion) continue;
    for_each_stretch(play, from, to, [&](const Track& track, RoomTime begin, RoomTime end) {
      const float weight = track.weight_at(begin + (end - begin) / 2);
      moved += travel_within(track, begin, end) * weight;
      weighted_seconds += weight * to_seconds(end - begin);
    });
  }
  // Tracks whose weights add up to more than 1 share the motion instead of doubling it.
  const double seconds = to_seconds(to - from);
  return weighted_seconds > seconds ? moved * static_cast<float>(seconds / weighted_seconds)
                                    : moved;
}

}  // namespace posewire::state
