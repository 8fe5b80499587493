// What a timeline says of a stretch of time: whether the pose is cut, and how far the root travels.
#include <algorithm>
#include <cmath>

#include "common/state/timeline.h"

namespace posewire::state {
namespace {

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

bool mix_jumps(const Parameters& parameters, const Track& track, RoomTime from, RoomTime to) {
  const anim::Blend* blend = track.clip.info->blend();
  // One that starts with the step has no earlier mix to jump from.
  if (blend == nullptr || track.played_at > from) return false;
  return std::ranges::any_of(blend->parameters, [&](const std::string& name) {
    const Parameter* parameter = parameters.find(name);
    return parameter != nullptr && parameter->steps_within(from, to);
  });
}

// A track's time at both ends of a stretch, unwrapped so that their difference is the way it went.
std::pair<double, double> times_within(const Timeline& timeline, const Track& track, RoomTime begin,
                                       RoomTime end) {
  const double duration = track.duration();
  if (!track.streamed.time) {
    const ClipPlace first = track.playhead.place_at(begin, duration);
    const ClipPlace last = track.playhead.place_at(end, duration);
    return {first.time, last.time + duration * static_cast<double>(last.lap - first.lap)};
  }
  const Motion first = timeline.motion_of(track, begin);
  const double last = timeline.motion_of(track, end).time;
  if (!track.playhead.looped || duration == 0) return {first.time, last};
  const double guess = first.time + first.speed * to_seconds(end - begin);
  return {first.time, last + duration * std::round((guess - last) / duration)};
}

glm::vec3 travel_between(const anim::RootTravel& travel, double duration, double from, double to) {
  if (duration == 0) return glm::vec3(0);
  const double first_lap = std::floor(from / duration);
  const double last_lap = std::floor(to / duration);
  return travel.at(to - last_lap * duration) - travel.at(from - first_lap * duration) +
         travel.at(duration) * static_cast<float>(last_lap - first_lap);
}

glm::vec3 travel_within(const Timeline& timeline, const Track& track, RoomTime begin,
                        RoomTime end) {
  const auto [from, to] = times_within(timeline, track, begin, end);
  const auto& [info, binding] = track.clip;
  if (!info->space) return travel_between(binding->travel, info->duration, from, to);

  glm::vec3 mixed(0);
  for (const auto& [sample, share] : timeline.mix_of(*info, begin + (end - begin) / 2)) {
    mixed += static_cast<float>(share) * travel_between(binding->parts[sample]->travel,
                                                        info->parts[sample]->duration,
                                                        info->space->unwrapped_time(sample, from),
                                                        info->space->unwrapped_time(sample, to));
  }
  return mixed;
}

}  // namespace

bool Timeline::jumps(RoomTime from, RoomTime to) const {
  bool jumped = false;
  for (const PlayHistory& play : plays_) {
    for_each_stretch(play, from, to, [&](const Track& track, RoomTime begin, RoomTime end) {
      jumped = jumped || jumps_within(track, from, begin, end) ||
               (end == to && mix_jumps(parameters_, track, from, to));
    });
  }
  return jumped;
}

glm::vec3 Timeline::root_motion(RoomTime from, RoomTime to) const {
  glm::vec3 moved(0);
  double weighted_seconds = 0;
  for (const PlayHistory& play : plays_) {
    if (!play.back().root_motion || play.back().clip.info->machine() != nullptr) continue;
    for_each_stretch(play, from, to, [&](const Track& track, RoomTime begin, RoomTime end) {
      const float weight = weight_of(track, begin + (end - begin) / 2);
      moved += travel_within(*this, track, begin, end) * weight;
      weighted_seconds += weight * to_seconds(end - begin);
    });
  }
  // Tracks whose weights add up to more than 1 share the motion instead of doubling it.
  const double seconds = to_seconds(to - from);
  return weighted_seconds > seconds ? moved * static_cast<float>(seconds / weighted_seconds)
                                    : moved;
}

}  // namespace posewire::state
