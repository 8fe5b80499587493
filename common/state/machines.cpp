#include "common/state/machines.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/base/limits.h"

namespace posewire::state {
namespace {

// A machine that was given no base of its own stands as one, and leaves the choice to each state.
Playable base_for(const Track& machine, const Playable& part) {
  const Playable& base = machine.additive_base;
  return base && base.info->machine() != nullptr ? part.as_additive_base() : base;
}

Track enter(const Track& machine, std::uint32_t index, RoomTime now, Duration fade, PlayId id) {
  const anim::Machine::State& state = machine.clip.info->machine()->states[index];
  const Playable part = machine.clip.part(index);
  const double speed = state.speed * machine.own_speed;
  Track track{.id = id,
              .since = now,
              .name = machine.name + "/" + state.name,
              .clip = part,
              .additive_base = base_for(machine, part),
              .mask = machine.mask,
              .priority = machine.priority,
              .hold = true,
              .root_motion = machine.root_motion,
              .root_turn = machine.root_turn,
              .whole_travel = machine.whole_travel,
              .model_space = machine.model_space,
              .marker_weight = machine.marker_weight,
              .end_fade = machine.end_fade,
              .played_at = now,
              .playhead = {now, speed < 0 ? part.info->duration : 0, 0,
                           state.looped.value_or(part.info->looped)},
              .weight = {now, fade, 0, 1, machine.time_scale()},
              .machine = machine.id,
              .state = state.name};
  track.set_own_speed(speed);
  return track;
}

bool is_due(const anim::Machine::Transition& transition, const Timeline& timeline,
            const Track& current, RoomTime now, std::span<const std::string> triggers) {
  if (!transition.on.empty() && std::ranges::count(triggers, transition.on) == 0) return false;
  // A single pose has no cycles to wait for.
  if (current.duration() > 0 && current.cycles_at(now + TickRate::kSlack) < transition.after)
    return false;
  return std::ranges::all_of(transition.when, [&](const anim::Machine::Condition& condition) {
    return condition.holds_for(timeline.parameter(condition.parameter, now));
  });
}

// Nothing can refuse a transition, so at the limit of tracks the lightest state is cut off.
Changes move_to(const Timeline& timeline, RoomTime now, const Track& machine, std::uint32_t state,
                Duration fade, PlayId id) {
  Changes changes;
  std::size_t tracks = 0;
  timeline.for_each_at(now, [&](const Track& track) {
    ++tracks;
    if (track.machine == machine.id && is_worth_fading(track, now))
      changes.push_back(timeline.resolved(track, now).faded_out(now, fade));
  });
  if (tracks >= limits::kTracks && !changes.empty()) {
    std::ranges::min_element(changes, {}, [](const Track& track) {
      return track.weight.from;
    })->weight.length = Duration(0);
  }
  changes.push_back(enter(machine, state, now, fade, id));
  return changes;
}

// The states keep the shares that they had, and the machine's own fade takes them all out.
std::optional<Track> stop_with(const Track& machine, const Track& state, RoomTime now) {
  if (state.weight.from == state.weight.to && state.ends_at() == machine.ends_at() &&
      state.stopped_at != kNever) {
    return std::nullopt;
  }
  Track stopped = state.faded_out(now, machine.weight.left_at(now));
  stopped.weight.to = stopped.weight.from;
  return stopped;
}

std::optional<Track> keep_up_with(const Track& machine, const Track& state, RoomTime now) {
  const anim::Machine& definition = *machine.clip.info->machine();
  const std::optional<std::uint32_t> index = definition.find_state(state.state);
  if (!index) return std::nullopt;
  const double speed = definition.states[*index].speed * machine.own_speed;
  const Playable part = machine.clip.part(*index);
  const Playable base = base_for(machine, part);
  const bool looped = definition.states[*index].looped.value_or(part.info->looped);
  const bool replaced = part.info != state.clip.info || base.info != state.additive_base.info;
  if (!replaced && speed == state.own_speed && looped == state.playhead.looped) return std::nullopt;

  Track next = replaced ? with_clips_replaced(state, now, part, base) : state.amended_at(now);
  next.playhead = next.playhead.anchored_at(now, next.duration());
  next.playhead.looped = looped;
  next.set_own_speed(speed);
  return next;
}

}  // namespace

Track first_state(const Track& machine, std::uint32_t state, std::optional<double> time,
                  PlayId id) {
  Track track = enter(machine, state, machine.since, Duration(0), id);
  track.weight.from = 1;
  if (time && track.duration() > 0) {
    track.cycles = std::abs(*time - track.playhead.time) / track.duration();
    track.playhead.time = time_within(*time, track.duration(), track.playhead.looped);
  }
  return track;
}

const Track* current_state(const Timeline& timeline, const Track& machine) {
  const Track* latest = nullptr;
  for (const PlayHistory& play : timeline.plays()) {
    const Track& track = play.back();
    if (track.machine != machine.id) continue;
    // An owner's refused transition leaves an earlier state playing after a later one.
    if (latest == nullptr || latest->stopped_at != kNever || track.stopped_at == kNever)
      latest = &track;
  }
  return latest;
}

std::string_view machine_name_of(const Track& state) {
  const std::string_view name = state.name;
  return name.substr(0, name.size() - std::min(name.size(), state.state.size() + 1));
}

Changes plan_transition(const Timeline& timeline, RoomTime now, const Track& machine,
                        std::span<const std::string> triggers, PlayId next_id) {
  const anim::Machine& definition = *machine.clip.info->machine();
  const Track* current = current_state(timeline, machine);
  if (current == nullptr || !machine.is_playing_at(now)) return {};
  const std::optional<std::uint32_t> state = definition.find_state(current->state);
  // A reload has taken its state away.
  if (!state)
    return move_to(timeline, now, machine, definition.start, Track::kReplaceFade, next_id);

  for (const anim::Machine::Transition& transition : definition.transitions) {
    const bool leaves_here = transition.from ? transition.from == state : transition.to != state;
    if (leaves_here && is_due(transition, timeline, *current, now, triggers))
      return move_to(timeline, now, machine, transition.to, from_seconds(transition.fade), next_id);
  }
  return {};
}

void update_states(Timeline& timeline, RoomTime now) {
  for (const PlayHistory& play : timeline.plays()) {
    const Track& state = play.back();
    const PlayHistory* owner = state.machine != 0 ? timeline.find(state.machine) : nullptr;
    if (owner == nullptr || state.streamed || state.has_ended_at(now)) continue;
    const Track& machine = owner->back();
    if (machine.since != now || machine.clip.info->machine() == nullptr) continue;

    std::optional<Track> change;
    if (machine.stopped_at != kNever) {
      change = stop_with(machine, state, now);
    } else if (state.is_playing_at(now)) {
      change = keep_up_with(machine, state, now);
    }
    if (change) timeline.record(*std::move(change));
  }
}

}  // namespace posewire::state
