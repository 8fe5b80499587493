#include "server/room/rewind.h"

#include <algorithm>

#include "common/anim/eval/model_pose.h"

namespace posewire::room {
namespace {

Drawing::Frames frames_of(const TickState& state, const CharacterState& character,
                          const Drawing& drawing, RoomTime time) {
  const Tick tick = state.rate.at_or_before(time);
  const auto& given = drawing.frames;
  if (given && given->from <= tick && tick < given->to) {
    Drawing::Frames frames = *given;
    frames.from = state.nearest_tick(character, frames.from);
    return frames;
  }
  // A viewer draws a cubic, for which the outer two count as well.
  if (drawing.mode) return {tick - 1, tick, tick + 1, tick + 2};
  return {.from = tick, .to = tick + 1};
}

// As far as they are not across a cut.
state::OverrideKeys keys_around(const TickState& state, const CharacterState& character,
                                const Stretch& stretch) {
  const auto key = [&](std::optional<Tick> tick) -> std::optional<state::OverrideKey> {
    if (!tick || state.nearest_tick(character, *tick) != tick) return {};
    const Sample& sample = state.sample_at(character, *tick);
    if (sample.jumps != stretch.from->jumps) return {};
    return state::OverrideKey{state.rate.time_of(*tick), sample.overrides, sample.constraints()};
  };
  const auto& [before, from, to, after] = stretch.frames;
  return {key(before), *key(from), key(to), key(after)};
}

}  // namespace

Stretch::Stretch(const TickState& state, const CharacterState& character, const Drawing& drawing)
    : time(
          std::clamp(drawing.time, state.rate.time_of(state.oldest_tick(character)), state.time())),
      frames(frames_of(state, character, drawing, time)),
      from(&state.sample_at(character, frames.from)),
      to(&state.sample_at(character, frames.to)),
      share(to_seconds(time - state.rate.time_of(frames.from)) /
            to_seconds(state.rate.time_of(frames.to) - state.rate.time_of(frames.from))) {}

const PlacedPose& Rewinder::rewind(const TickState& state, const CharacterState& character,
                                   const Drawing& drawing, const View& view, RoomTime view_time) {
  const Stretch stretch(state, character, drawing);
  const Sample& from = *stretch.from;
  const Sample& to = *stretch.to;

  // A swing is an arc, so what is attached follows its parent's joint between ticks too.
  Placement root = stretch.root();
  std::uint8_t cuts = from.teleports + from.jumps;
  const std::optional<wire::Mount> mount = from.mount();
  const CharacterState* parent = mount && to.mount() ? state.find(mount->parent) : nullptr;
  if (parent != nullptr && depth_ < limits::kAttachmentDepth) {
    const Placement offset = stretch.slides() && to.mount() == mount
                                 ? mix(from.rigging->offset, to.rigging->offset, stretch.share)
                                 : from.rigging->offset;
    Drawing its = (view ? view(mount->parent, view_time) : std::nullopt).value_or(drawing);
    its.clips_only = false;
    ++depth_;  // Two that swapped places may each be the other's parent, at their own times.
    const PlacedPose& carrier = rewind(state, *parent, its, view, view_time);
    --depth_;
    root = anim::place_on(parent->info->rig(), carrier.root, carrier.pose, mount->joint, offset);
    cuts += carrier.cuts;
  }
  result_.root = root;
  result_.cuts = cuts;

  state::PoseState pose = drawing.clips_only ? character.pose_state() : character.pose_state(from);
  if (stretch.share > 0 && !drawing.clips_only) {
    const state::OverrideKeys keys = keys_around(state, character, stretch);
    pose.overrides = drawing.mode == Mode::kJoints
                         ? curves_.whole_pose(pose, keys, scratch_)
                         : curves_.overridden_joints(pose, keys, scratch_);
    anim::mix(from.constraints(), (keys.to ? to : from).constraints(),
              static_cast<float>(stretch.share), scratch_.constraints);
    pose.constraints = scratch_.constraints;
  }
  state::evaluate(pose, stretch.time, scratch_, result_.pose);
  return result_;
}

}  // namespace posewire::room
