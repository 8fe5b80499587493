#include "server/room/rewind.h"

#include <algorithm>

#include "common/anim/eval/model_pose.h"
#include "common/protocol/in_between_codec.h"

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

  if (drawing.clips_only) {
    state::evaluate(character.pose_state(), stretch.time, scratch_, result_.pose);
  } else if (drawing.mode == Mode::kJoints && stretch.share > 0) {
    draw_joints(state, character, stretch, drawing);
  } else {
    draw_clips(state, character, stretch, result_.pose);
  }
  return result_;
}

void Rewinder::draw_clips(const TickState& state, const CharacterState& character,
                          const Stretch& stretch, anim::Pose& out) {
  const Sample& from = *stretch.from;
  const Sample& to = *stretch.to;
  state::PoseState pose = character.pose_state(from);
  const auto has_more = [](const Sample& sample) {
    return !sample.overrides.empty() || sample.rigging;
  };
  if (stretch.share > 0 && (has_more(from) || has_more(to))) {
    const state::OverrideKeys keys = keys_around(state, character, stretch);
    pose.overrides = curves_.overridden_joints(pose, keys, scratch_);
    anim::mix(from.constraints(), (keys.to ? to : from).constraints(),
              static_cast<float>(stretch.share), scratch_.constraints);
    pose.constraints = scratch_.constraints;
  }
  state::evaluate(pose, stretch.time, scratch_, out);
}

// The in-betweens are not kept. They depend on nothing but the history, so they are found again.
void Rewinder::draw_joints(const TickState& state, const CharacterState& character,
                           const Stretch& stretch, const Drawing& drawing) {
  state::PoseState pose = character.pose_state();
  const state::OverrideCurve curve =
      frames_.whole_pose(pose, keys_around(state, character, stretch), scratch_);
  pose.overrides = curve;
  state::evaluate(pose, stretch.time, scratch_, result_.pose);

  const Tick from = stretch.frames.from;
  const Tick to = stretch.frames.to;
  if (drawing.motion_budget == 0 || to != from + 1 ||
      !drawing.in_betweens.may_have(from + wire::kInBetweenDelay))
    return;
  const playout::Knots& knots = curve.knots;
  if (!knots.to) state.pose_at(character, to, scratch_, past_cut_);
  const playout::Ends ends{pose.rig, *knots.from.pose, knots.to ? *knots.to.pose : past_cut_};
  playout::apply_in_betweens(
      ends,
      in_betweens(state, character, {ends, knots, state.rate.time_of(to), character.carriers},
                  drawing.motion_budget),
      static_cast<float>(stretch.share * playout::kSlots), result_.pose);
}

const playout::InBetweens& Rewinder::in_betweens(const TickState& state,
                                                 const CharacterState& character,
                                                 const InBetweenFitter::Stretch& stretch,
                                                 float budget) {
  const auto truth = [&](RoomTime time, anim::Pose& out) {
    draw_clips(state, character, Stretch(state, character, {time, Mode::kHybrid}), out);
  };
  return fitter_.fit(stretch, budget, std::cref(truth));
}

}  // namespace posewire::room
