#include "server/room/rewind.h"

#include <algorithm>

namespace posewire::room {
namespace {

// The ticks around the one given, as far as they are not across a cut. A viewer draws a cubic, for
// which the outer two count as well.
state::OverrideKeys keys_around(const TickState& state, const CharacterState& character, Tick from,
                                bool outer_too) {
  const Sample& first = state.sample_at(character, from);
  const auto key = [&](Tick tick) -> std::optional<state::OverrideKey> {
    const Sample& sample = state.sample_at(character, tick);
    if (state.nearest_tick(character, tick) != tick || sample.jumps != first.jumps) return {};
    return state::OverrideKey{state.rate.time_of(tick), sample.overrides};
  };
  if (!outer_too) return {.from = *key(from), .to = key(from + 1)};
  return {key(from - 1), *key(from), key(from + 1), key(from + 2)};
}

}  // namespace

const PlacedPose& Rewinder::rewind(const TickState& state, const CharacterState& character,
                                   RoomTime time, std::optional<Mode> as_drawn_in) {
  const TickRate rate = state.rate;
  time = std::clamp(time, rate.time_of(state.oldest_tick(character)), state.time());
  const Tick tick = rate.at_or_before(time);
  const double share = to_seconds(time - rate.time_of(tick)) / to_seconds(rate.interval());
  const Sample& from = state.sample_at(character, tick);
  const Sample& to = state.sample_at(character, tick + 1);
  const bool slides = share > 0 && from.teleports == to.teleports;
  result_.root = slides ? mix(from.root, to.root, share) : from.root;

  state::PoseState pose = character.pose_state(from.overrides);
  if (share > 0) {
    const state::OverrideKeys keys = keys_around(state, character, tick, as_drawn_in.has_value());
    pose.overrides = as_drawn_in == Mode::kJoints ? curves_.whole_pose(pose, keys, scratch_)
                                                  : curves_.overridden_joints(pose, keys, scratch_);
  }
  state::evaluate(pose, time, scratch_, result_.pose);
  return result_;
}

}  // namespace posewire::room
