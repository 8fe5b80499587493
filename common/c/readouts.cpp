#include "common/c/readouts.h"

#include <cmath>

#include "common/c/boundary.h"

namespace posewire::c {

static_assert(PW_EVENT_ROOT_MOTION == static_cast<int>(EventKind::kRootMotion));

pw_track track_out(const TrackState& track) {
  return {.track = text_out(track.track),
          .clip = text_out(track.clip),
          .time = track.time,
          .duration = track.duration,
          .speed = track.speed,
          .weight = track.weight,
          .priority = static_cast<pw_priority>(track.priority),
          .looped = track.looped,
          .additive = track.additive,
          .playing = track.playing};
}

pw_feed_event feed_event_out(const Event& event, const Axes& axes) {
  return {.kind = static_cast<pw_event_kind>(event.kind),
          .time = event.time,
          .character = text_out(event.character),
          .track = text_out(event.track),
          .name = text_out(event.name),
          .value = text_out(event.value),
          .travel = axes.out(event.travel),
          .turn = turn_out(event.turn, axes),
          .weight = event.weight,
          .stopping = event.stopping};
}

pw_reply reply_out(std::uint64_t command, std::int64_t tick, const Outcome& outcome,
                   const Axes& axes) {
  const std::optional<Hit>& hit = outcome.hit;
  return {.command = command,
          .tick = tick,
          .status = code_of(outcome.refusal),
          .hit = hit.has_value(),
          .reason = reason_of(outcome.refusal),
          .hit_character = hit ? hit->character.c_str() : "",
          .hit_joint = hit ? hit->joint.c_str() : "",
          .hit_distance = hit ? axes.length_out(hit->distance) : 0};
}

Rewind rewind_in(const double* time, const char* viewer, bool by_display, bool clips_only) {
  Rewind rewind{.viewer = text_in(viewer), .clips_only = clips_only};
  if (time != nullptr) (by_display ? rewind.drawn_at : rewind.time) = *time;
  return rewind;
}

pw_quat turn_out(float radians, const Axes& axes) {
  return axes.out(Quat{0, std::sin(radians / 2), 0, std::cos(radians / 2)});
}

pw_status strikes_out(const Outcome& outcome, const Axes& axes, pw_strike* out,
                      std::uint32_t capacity, std::uint32_t* count) {
  return buffer(out, capacity, count).fill(std::span(outcome.strikes), [&](const Strike& strike) {
    return pw_strike{strike.character.c_str(), strike.joint.c_str(), strike.time,
                     axes.out(strike.position)};
  });
}

pw_snapshot SnapshotArrays::out(const Snapshot& snapshot, const Axes& axes) {
  joints_.clear();
  properties_.clear();
  tracks_.clear();
  states_.clear();
  for (const auto& [name, parent, local, world] : snapshot.joints)
    joints_.push_back({text_out(name), parent, axes.out(local), axes.out(world)});
  for (const auto& [target, name, value] : snapshot.properties)
    properties_.push_back({text_out(target), text_out(name), value});
  for (const TrackState& track : snapshot.tracks) {
    tracks_.push_back(track_out(track));
    states_.push_back(text_out(track.state));
  }
  return {.time = snapshot.time,
          .root = axes.out(snapshot.root),
          .joints = joints_.data(),
          .properties = properties_.data(),
          .tracks = tracks_.data(),
          .track_states = states_.data(),
          .joint_count = static_cast<std::uint32_t>(joints_.size()),
          .property_count = static_cast<std::uint32_t>(properties_.size()),
          .track_count = static_cast<std::uint32_t>(tracks_.size())};
}

}  // namespace posewire::c
