#include "common/state/rules.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "common/base/error.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "common/state/machines.h"
#include "common/state/sync.h"

namespace posewire::state {
namespace {

// Plays that have ended stay in the history for a while, and must not fill it without bound.
constexpr std::size_t kMostRecentPlays = 2048;

Status check_speed(const ClipInfo& clip, double speed, bool looped) {
  if (std::abs(speed) <= clip.top_speed(looped)) return {};
  return make_error(ErrorCode::kLimit, "speed {} is over the limit of {} for clip {}", speed,
                    clip.top_speed(looped), quote(clip.name));
}

Error not_playing(const Timeline& timeline, RoomTime now, std::string_view name) {
  std::vector<std::string_view> known;
  timeline.for_each_at(now, [&](const Track& track) {
    if (track.is_playing_at(now) && track.machine == 0) known.emplace_back(track.name);
  });
  return unknown_name("or stopped track", name, known);
}

Result<const Track*> find_leader(const Timeline& timeline, RoomTime now, const Track& follower,
                                 std::string_view name) {
  const Track* leader = timeline.playing(name, now);
  if (leader == nullptr) {  // One that is fading out can still hand over its phase.
    timeline.for_each_at(now, [&](const Track& track) {
      if (track.name == name) leader = &track;
    });
  }
  const bool cycle =
      name == follower.name ||
      (leader != nullptr && any_in_chain(timeline, *leader, now, [&](const Track& link) {
         return link.name == follower.name && link.is_playing_at(now);
       }));
  if (cycle)
    return invalid("sync_to {} would make {} follow itself", quote(name), quote(follower.name));
  if (leader == nullptr) return located("sync_to", not_playing(timeline, now, name));
  if (leader->clip.info->machine() != nullptr) {
    return invalid(
        "sync_to: {} is a machine, which has no phase; name a state of it, as TRACK/STATE",
        quote(name));
  }
  return leader;
}

Result<Playable> additive_base_of(const Play& play, const Playable& clip, const FindClip& find) {
  if (!play.additive) return Playable();
  if (play.additive_base.empty()) return clip.as_additive_base();
  const Result<Playable> base = find(play.additive_base, in_place_of(play));
  if (!base) return located("additive_base", base.error());
  if (base->info->machine() != nullptr && base->info != clip.info)
    return invalid("additive_base: {} is a machine, which has no first frame",
                   quote(base->info->name));
  return base->as_additive_base();
}

// The track of the state that a machine starts in; none for anything else.
Result<Changes> plan_first_state(const Track& track, const Play& play) {
  const anim::Machine* machine = track.clip.info->machine();
  if (machine == nullptr) {
    if (play.state.empty()) return Changes();
    return invalid("state: {} is not a machine", quote(track.clip.info->name));
  }
  if (track.leader != 0) return invalid("sync_to: a machine has no phase of its own");
  const auto state = play.state.empty() ? machine->start : machine->find_state(play.state);
  if (state) return Changes{first_state(track, *state, play.time, track.id + 1)};
  std::vector<std::string_view> known;
  known.reserve(machine->states.size());
  for (const anim::Machine::State& each : machine->states) known.emplace_back(each.name);
  return unknown_name("state", play.state, known);
}

Result<Track> new_track(const Timeline& timeline, RoomTime now, const Play& play,
                        const PlayContext& context) {
  const Result<Playable> playable = context.find_clip(play.clip, in_place_of(play));
  if (!playable) return playable.error();
  const Result<Playable> base = additive_base_of(play, *playable, context.find_clip);
  if (!base) return base.error();

  const ClipInfo& clip = *playable->info;
  const bool looped = play.looped.value_or(clip.looped) || clip.machine() != nullptr;
  if (const Status allowed = check_speed(clip, play.speed, looped); !allowed)
    return allowed.error();
  const double start = play.time.value_or(play.speed < 0 ? clip.duration : 0);

  Track track{.id = context.next_id,
              .since = now,
              .name = play.track.empty() ? clip.name : play.track,
              .group = play.group,
              .key = play.key,
              .clip = *playable,
              .additive_base = *base,
              .priority = play.priority.value_or(clip.priority),
              .hold = play.hold,
              .root_motion = play.root_motion || play.root_turn,
              .root_turn = play.root_turn,
              .whole_travel = play.whole_travel,
              .model_space = play.model_space,
              .marker_weight = play.marker_weight,
              .end_fade = from_seconds(play.end_fade),
              .played_at = now,
              .playhead = {now, time_within(start, clip.duration, looped), 0, looped},
              .weight = {now, from_seconds(play.fade), 0, play.weight, timeline.time_scale()}};
  track.set_own_speed(play.speed);
  if (play.model_space && play.mask.empty()) return invalid("model_space needs a mask");
  if (!play.mask.empty()) {
    const Result<anim::JointSet> named = context.rig.require_joints(play.mask);
    if (!named) return located("mask", named.error());
    track.mask = std::make_shared<const anim::JointSet>(context.rig.with_subtrees(*named));
  }
  return track;
}

// Ends as many tracks at once as there is no room for: those that are fading first, and of those
// the lightest.
Status make_room(const Timeline& timeline, RoomTime now, std::size_t tracks,
                 const PlayContext& context, Changes& changes) {
  const auto share = [&](std::size_t limit) {
    return context.by_owner ? limits::owners_share(limit) : limit;
  };
  const std::string_view whose = context.by_owner ? "an owner's" : "its";
  if (timeline.plays().size() >= share(kMostRecentPlays)) {
    return make_error(ErrorCode::kRateLimited, "the character is at {} limit of {} recent plays",
                      whose, share(kMostRecentPlays));
  }
  const std::size_t most = share(limits::kTracks);
  timeline.for_each_at(now, [&](const Track& /*track*/) { ++tracks; });
  if (tracks <= most) return {};

  std::vector<const Track*> spare;
  timeline.for_each_at(now, [&](const Track& track) {
    if (context.may_evict(track, now)) spare.push_back(&track);
  });
  if (spare.size() < tracks - most)
    return make_error(ErrorCode::kLimit, "the character is at {} limit of {} tracks", whose, most);
  std::ranges::sort(spare, {}, [now](const Track* track) {
    return std::tuple(track->is_playing_at(now), track->weight_at(now), track->id);
  });
  for (const Track* track : std::span(spare).first(tracks - most))
    changes.push_back(track->faded_out(now, Duration(0)));
  return {};
}

}  // namespace

bool is_faint(const Track& track, RoomTime now) {
  constexpr float kFaintWeight = 0.01F;
  return !track.is_playing_at(now) && track.weight_at(now) <= kFaintWeight;
}

double time_within(double time, double duration, bool looped) {
  if (!looped || duration == 0 || (time >= 0 && time <= duration)) {
    return std::clamp(time, 0.0, duration);
  }
  return Playhead{.time = time, .looped = true}.place_at({}, duration).time;
}

bool is_worth_fading(const Track& track, RoomTime now) {
  // One this light is left to finish, or rapid switching would keep it alive for ever.
  constexpr float kImperceptibleWeight = 1e-4F;
  return track.is_playing_at(now) || track.weight_at(now) > kImperceptibleWeight;
}

void propagate(Timeline& timeline, RoomTime now) {
  update_states(timeline, now);
  resync(timeline, now);
}

Result<Changes> plan(const Timeline& timeline, RoomTime now, const Play& play,
                     const PlayContext& context) {
  Result<Track> track = new_track(timeline, now, play, context);
  if (!track) return track.error();
  const Track* current = timeline.playing(track->name, now);
  if (current != nullptr && current->name != track->name) current = nullptr;
  if (current != nullptr && !play.restart) return Changes();
  if (!play.sync_to.empty()) {
    const Result<const Track*> leader = find_leader(timeline, now, *track, play.sync_to);
    if (!leader) return leader.error();
    track->leader = (*leader)->id;
    track->playhead = following(*track, **leader, now);
  }

  Changes changes;
  timeline.for_each_at(now, [&](const Track& other) {
    const bool in_group =
        !play.group.empty() && other.group == play.group && is_worth_fading(other, now);
    if (in_group || &other == current)
      changes.push_back(other.faded_out(now, track->weight.length));
  });
  const Result<Changes> states = plan_first_state(*track, play);
  if (!states) return states.error();
  if (const Status room = make_room(timeline, now, 1 + states->size(), context, changes); !room)
    return room.error();
  changes.push_back(*std::move(track));
  changes.insert(changes.end(), states->begin(), states->end());
  return changes;
}

Result<Changes> plan(const Timeline& timeline, RoomTime now, const Stop& stop) {
  const Track* track = timeline.playing(stop.track, now);
  if (track == nullptr) return Changes();
  return Changes{track->faded_out(now, from_seconds(stop.fade))};
}

Result<Changes> plan(const Timeline& timeline, RoomTime now, const StopAll& stop) {
  std::vector<const Track*> spared;
  spared.reserve(stop.except.size());
  for (const std::string& name : stop.except) spared.push_back(timeline.playing(name, now));
  Changes changes;
  timeline.for_each_at(now, [&](const Track& track) {
    if (track.is_playing_at(now) && track.machine == 0 &&
        std::ranges::find(spared, &track) == spared.end()) {
      changes.push_back(track.faded_out(now, from_seconds(stop.fade)));
    }
  });
  return changes;
}

Result<Changes> plan(const Timeline& timeline, RoomTime now, const Adjust& adjust) {
  const Track* current = timeline.playing(adjust.track, now);
  if (current == nullptr) return not_playing(timeline, now, adjust.track);
  if (adjust.time && current->leader != 0) {
    return invalid("track {} follows another's phase; set the time of that one",
                   quote(adjust.track));
  }

  if (current->clip.info->machine() != nullptr && (adjust.time || adjust.looped))
    return invalid("track {} is a machine, whose states keep their own time", quote(adjust.track));

  Track track = current->changed_at(now);
  if (adjust.weight) {
    track.weight = track.weight.toward(*adjust.weight, now, from_seconds(adjust.fade));
  }
  if (adjust.speed || adjust.time || adjust.looped) {
    Playhead& playhead = track.playhead;
    playhead = playhead.anchored_at(now, track.duration());
    playhead.looped = adjust.looped.value_or(playhead.looped);
    const double followed = track.leader != 0 ? playhead.speed : 0;
    track.set_own_speed(adjust.speed.value_or(track.own_speed));
    if (adjust.time) {
      playhead.time = time_within(*adjust.time, track.duration(), playhead.looped);
      track.sought = true;
    }
    const double fastest = std::max(std::abs(followed), std::abs(track.own_speed));
    const Status allowed = check_speed(*track.clip.info, fastest, playhead.looped);
    if (!allowed) return allowed.error();
  }
  return Changes{std::move(track)};
}

Track with_clips_replaced(const Track& track, RoomTime now, Playable clip, Playable additive_base) {
  Track next = track.changed_at(now);
  next.marker_choice.clear();
  float current_share = 1;
  for (ReplacedClip& old : next.replaced) {
    old.share *= track.replaced_share_at(now);
    current_share -= old.share;
  }
  next.replaced.push_back({track.clip, track.additive_base, std::max(current_share, 0.0F)});
  if (next.replaced.size() > Track::kMaxReplaced) {
    next.replaced[1].share += next.replaced[0].share;
    next.replaced.erase(next.replaced.begin());
  }
  next.replaced_at = now;
  next.clip = std::move(clip);
  next.additive_base = std::move(additive_base);

  const double phase = track.duration() > 0 ? track.time_at(now) / track.duration() : 0;
  const double top = next.clip.info->top_speed(track.playhead.looped);
  next.playhead = {now, phase * next.duration(), std::clamp(track.playhead.speed, -top, top),
                   track.playhead.looped};
  next.set_own_speed(std::clamp(track.own_speed, -top, top));
  return next;
}

}  // namespace posewire::state
