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

bool is_allowed(const Track& track, std::size_t joint) {
  return !track.mask || (*track.mask)[joint];
}

bool keys_translation(const Binding& binding, std::size_t joint) {
  if (!binding.travel.is_zero() && binding.travel.joint() == joint) return true;
  const anim::JointCurves* curves = binding.bound ? binding.bound->joint_curves(joint) : nullptr;
  if (curves != nullptr)
    return !std::ranges::all_of(curves->translation, &anim::ScalarCurve::empty);
  return std::ranges::any_of(binding.parts,
                             [&](const auto& part) { return keys_translation(*part, joint); });
}

// Each track's share of a joint's translation at one time, by the rules that blend the pose.
struct RootShares {
  const Timeline& timeline;
  Ties ties;
  RoomTime time;

  float asked_by(const Track& track) const {
    const float weight = timeline.weight_of(track, time);
    const bool fades_in = track.whole_travel && track.is_playing_at(time) &&
                          track.weight.start == track.played_at && !track.streamed.weight;
    const float own = track.weight_at(time);
    if (!fades_in) return weight;
    return track.weight.to * (own > 0 ? weight / own : 1);  // Its machine's weight still counts.
  }

  float of(const Track& track, std::size_t joint) const {
    const float asked = is_allowed(track, joint) ? asked_by(track) : 0;
    if (asked <= 0 || track.additive_base) return asked;
    float above = 0;
    float tied = asked;
    bool is_later = false;
    for (const PlayHistory& play : timeline.plays()) {
      const Track* other = version_at(play, time);
      is_later = is_later || play.front().id == track.id;
      if (other == nullptr || other->id == track.id || other->priority < track.priority ||
          other->additive_base || other->clip.info->machine() != nullptr ||
          !is_allowed(*other, joint) || !keys_translation(*other->clip.binding, joint))
        continue;
      if (other->priority > track.priority || (ties == Ties::kLatest && is_later)) {
        above += asked_by(*other);
      } else if (ties == Ties::kMix) {
        tied += asked_by(*other);
      }
    }
    return std::clamp(1 - above, 0.0F, tied) * asked / tied;
  }
};

anim::RootStep step_within(const Timeline& timeline, Ties ties, const Track& track, RoomTime begin,
                           RoomTime end) {
  const auto [from, to] = times_within(timeline, track, begin, end);
  const RootShares shares{timeline, ties, begin + (end - begin) / 2};
  const auto step_of = [&](const anim::RootTravel& travel, double first, double last,
                           double duration) {
    if (travel.is_zero()) return anim::RootStep();
    return travel.between(first, last, duration) * shares.of(track, travel.joint());
  };
  const auto& [info, binding] = track.clip;
  if (!info->space) return step_of(binding->travel, from, to, info->duration);

  anim::RootStep mixed;
  for (const auto& [sample, share] : timeline.mix_of(*info, shares.time)) {
    mixed += step_of(binding->parts[sample]->travel, info->space->unwrapped_time(sample, from),
                     info->space->unwrapped_time(sample, to), info->parts[sample]->duration) *
             share;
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

anim::RootStep Timeline::root_motion(RoomTime from, RoomTime to, Ties ties) const {
  anim::RootStep moved;
  for (const PlayHistory& play : plays_) {
    if (!play.back().root_motion || play.back().clip.info->machine() != nullptr) continue;
    anim::RootStep own;
    for_each_stretch(play, from, to, [&](const Track& track, RoomTime begin, RoomTime end) {
      own = own.then(step_within(*this, ties, track, begin, end));
    });
    moved += own;
  }
  return moved;
}

}  // namespace posewire::state
