#include "server/room/saved_character.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include "common/base/limits.h"
#include "common/state/machines.h"
#include "common/state/sync.h"

namespace posewire::room {
namespace {

std::vector<std::string> mask_roots(const anim::Rig& rig, const anim::JointSet& mask) {
  std::vector<std::string> names;
  for (std::size_t index = 0; index < rig.joints().size(); ++index) {
    const anim::Joint& joint = rig.joints()[index];
    const bool below_another =
        joint.parent != anim::kNoParent && mask[static_cast<std::size_t>(joint.parent)];
    if (mask[index] && !below_another) names.push_back(joint.name);
  }
  return names;
}

// Unwrapped, so that a transition that waits for some cycles does not start counting again.
double time_in_state(const state::Track& state, RoomTime now) {
  const double duration = state.duration();
  const double time = state.time_at(now);
  if (duration == 0) return 0;
  const double lasted = std::min(state.cycles_at(now) * duration, limits::kSeconds - 2 * duration);
  const double reached = state.own_speed < 0 ? duration - lasted : lasted;
  if (!state.playhead.looped) return lasted >= duration ? reached : time;
  return time + duration * std::round((reached - time) / duration);
}

bool is_still_defined(const state::Track& machine, const state::Track* state) {
  return state != nullptr && machine.clip.info->machine()->find_state(state->state);
}

void save_parameters(const Character& character, RoomTime now, std::vector<Command>& out) {
  for (const state::Parameter& parameter : character.timeline().parameters().all()) {
    out.emplace_back(SetParameters{character.name(), {{parameter.name, parameter.at(now)}}});
    const state::Ramp& ramp = parameter.ramps.back();
    if (ramp.end() <= now) continue;
    out.emplace_back(SetParameters{
        character.name(), {{parameter.name, ramp.to}}, to_seconds(ramp.left_at(now))});
  }
}

void save_track(const Character& character, const state::Track& track, RoomTime now,
                const ClipNamer& name_of_clip, std::vector<Command>& out) {
  if (track.machine != 0) return;  // Its machine starts in it again.
  const bool playing = track.is_playing_at(now);
  const state::Track* leader = state::leader_of(character.timeline(), track, now);
  const bool follows = leader != nullptr && leader->name != track.name;
  const state::Track* state = state::current_state(character.timeline(), track);
  out.emplace_back(Play{
      .character = character.name(),
      .clip = name_of_clip(*track.clip.info),
      .track = track.name,
      .fade = 0,
      .weight = track.weight_at(now),
      .speed = track.own_speed,
      .time = state != nullptr ? time_in_state(*state, now) : track.time_at(now),
      .looped = track.playhead.looped,
      .priority = track.priority,
      .group = playing ? track.group : "",  // Or the next of its group would cut its fade short.
      .mask = track.mask ? mask_roots(character.rig(), *track.mask) : std::vector<std::string>(),
      .additive = static_cast<bool>(track.additive_base),
      .additive_base = track.additive_base ? name_of_clip(*track.additive_base.info) : "",
      .sync_to = follows ? leader->name : "",
      .hold = track.hold || !playing,
      .end_fade = to_seconds(track.end_fade),
      .root_motion = track.root_motion,
      .marker_weight = track.marker_weight,
      .model_space = track.model_space,
      .state = is_still_defined(track, state) ? state->state : "",
      .key = track.key,
      .retarget = track.clip.info->retargeted,
      .root_turn = track.root_turn,
      .whole_travel = track.whole_travel});
  if (!playing) {
    const Duration left = track.changed_at(now).weight.left_at(now);
    out.emplace_back(Stop{character.name(), track.name, to_seconds(left)});
  } else if (track.weight.end() > now) {
    out.emplace_back(Adjust{character.name(), track.name, track.weight.to,
                            to_seconds(track.weight.left_at(now))});
  }
}

}  // namespace

Spawn saved_spawn(const Character& character) {
  Spawn spawn = character.spawn();
  spawn.position = to_plain(character.world_root().position);
  spawn.rotation = to_plain(character.world_root().rotation);
  spawn.restored = true;
  return spawn;
}

void save_animation(const Character& character, RoomTime now, const ClipNamer& name_of_clip,
                    std::vector<Command>& out) {
  if (character.own_time_scale() != 1)
    out.emplace_back(TimeScale{character.name(), character.own_time_scale()});
  save_parameters(character, now, out);
  character.timeline().for_each_at(now, [&](const state::Track& track) {
    save_track(character, track, now, name_of_clip, out);
  });
  character.constraints().save(character.name(), character.rig(), now, out);
}

Attach saved_attachment(const Character& character) {
  const Character& parent = *character.parent();
  const int joint = character.parent_joint();
  return {
      character.name(), parent.name(),
      joint != anim::kNoParent ? parent.rig().joints()[static_cast<std::size_t>(joint)].name : "",
      to_plain(glm::vec3(character.root().position)), to_plain(character.root().rotation)};
}

}  // namespace posewire::room
