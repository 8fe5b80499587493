#include "client_sdk/core/replica/pose_builder.h"

#include <algorithm>
#include <optional>

#include "common/base/prefetch.h"

namespace posewire::sdk {
namespace {

bool is_complete(const StoredFrame* stored) {
  return stored != nullptr && codec::Lattice::is_complete(stored->frame);
}

bool has_joints(const StoredFrame* stored) {
  return stored != nullptr && stored->frame.coverage != codec::Coverage::kRootOnly;
}

Placement root_of(const StoredFrame& stored) {
  Placement root = stored.lattice->root(stored.frame);
  if (wire::read_mount(stored.controls)) root.position = wire::read_mount_offset(stored.controls);
  return root;
}

// One that is detached stays where the tick before had it, so it is let go of from then.
FrameBuffer::TimedFrames frames_of_root(const PoseBuilder::Sources& sources, RoomTime time) {
  FrameBuffer::TimedFrames frames = sources.frames.timed_around(sources.rate, time);
  const auto& [before, from, to, after] = frames;
  const bool lets_go = to.stored != nullptr && wire::read_mount(from.stored->controls) &&
                       !wire::read_mount(to.stored->controls) &&
                       time > to.time - sources.rate.interval() + TickRate::kSlack;
  if (lets_go) frames = {{{}, to, {}, {}}};
  return frames;
}

std::span<const anim::Constraint> constraints_at(const PoseBuilder::Sources& sources,
                                                 RoomTime time) {
  const auto [before, from, to, after] = sources.frames.timed_around(sources.rate, time);
  Scratch& scratch = sources.scratch;
  wire::read_constraints(from.stored->controls, sources.rig, scratch.earlier_constraints);
  const bool moves_on = to.stored != nullptr && !is_complete(to.stored) && time > from.time &&
                        (to.stored->frame.jumps == from.stored->frame.jumps ||
                         to.time - from.time > sources.rate.interval() + TickRate::kSlack);
  if (!moves_on) return scratch.earlier_constraints;
  wire::read_constraints(to.stored->controls, sources.rig, scratch.later_constraints);
  anim::mix(scratch.earlier_constraints, scratch.later_constraints,
            static_cast<float>(to_seconds(time - from.time) / to_seconds(to.time - from.time)),
            scratch.pose.constraints);
  return scratch.pose.constraints;
}

void evaluate(const PoseBuilder::Sources& sources, RoomTime time,
              const std::optional<state::OverrideCurve>& streamed, anim::Pose& out) {
  state::PoseState state{sources.rig, sources.timeline, sources.ties};
  if (streamed) state.overrides = *streamed;
  if (!streamed || streamed->joints != nullptr) state.constraints = constraints_at(sources, time);
  state::evaluate(state, time, sources.scratch.pose, out);
}

}  // namespace

bool PoseBuilder::can_build(const Sources& sources, RoomTime time) {
  return !needs_tracks(sources, time) || sources.timeline.has_curves_at(time);
}

bool PoseBuilder::needs_tracks(const Sources& sources, RoomTime time) {
  return !is_complete(sources.frames.around(sources.rate.at_or_before(time)).from);
}

std::optional<wire::Mount> PoseBuilder::mount_at(const Sources& sources, RoomTime time) {
  return wire::read_mount(frames_of_root(sources, time)[1].stored->controls);
}

std::optional<PoseBuilder::TimedRoot> PoseBuilder::next_free_root(const Sources& sources,
                                                                  RoomTime time) {
  const auto [before, from, to, after] = sources.frames.around(sources.rate.at_or_before(time));
  for (const StoredFrame* frame : {to, after}) {
    if (frame != nullptr && !wire::read_mount(frame->controls))
      return TimedRoot{sources.rate.time_of(frame->tick - 1), root_of(*frame)};
  }
  return std::nullopt;
}

std::uint8_t PoseBuilder::teleports_at(const Sources& sources, RoomTime time) {
  return frames_of_root(sources, time)[1].stored->frame.teleports;
}

void PoseBuilder::build_from_clips(const Sources& sources, RoomTime time, anim::Pose& out) {
  evaluate(sources, time, std::nullopt, out);
}

// The server moves a root in straight lines between ticks, so a curve would only add error.
Placement PoseBuilder::root_at(const Sources& sources, RoomTime time) {
  const auto [before, from, to, after] = frames_of_root(sources, time);
  const auto shares_space = [&](const TimedFrame& other) {
    return other.stored != nullptr &&
           wire::read_mount(other.stored->controls) == wire::read_mount(from.stored->controls);
  };
  const auto continues = [&](const TimedFrame& other) {
    return shares_space(other) && other.stored->frame.teleports == from.stored->frame.teleports;
  };
  const Placement root = root_of(*from.stored);
  const Duration elapsed = std::max(time - from.time, Duration(0));
  if (continues(to)) {
    return mix(root, root_of(*to.stored), to_seconds(elapsed) / to_seconds(to.time - from.time));
  }
  if (shares_space(to) || !continues(before)) return root;
  return mix(root, root_of(*before.stored),
             to_seconds(playout::coasting(elapsed)) / to_seconds(before.time - from.time));
}

playout::Knot PoseBuilder::decode(const Sources& sources, const TimedFrames& wanted,
                                  std::size_t index) {
  const auto holds = [](const DecodedKnot& knot, const TimedFrame& frame) {
    return frame.stored != nullptr && knot.serial == frame.stored->serial &&
           knot.time == frame.time;
  };
  const TimedFrame& frame = wanted[index];
  if (frame.stored == nullptr) return {};
  auto knot =
      std::ranges::find_if(knots_, [&](const DecodedKnot& known) { return holds(known, frame); });
  if (knot != knots_.end()) return {frame.time, &knot->pose, knot->shifted};

  knot = std::ranges::find_if(knots_, [&](const DecodedKnot& known) {
    return std::ranges::none_of(wanted,
                                [&](const TimedFrame& other) { return holds(known, other); });
  });
  prefetch_all(frame.stored->frame.cells);
  knot->serial = frame.stored->serial;
  knot->time = frame.time;
  if (knot->pose.joint_count() == 0) knot->pose = sources.rig.rest_pose();
  if (!is_complete(frame.stored)) evaluate(sources, frame.time, std::nullopt, knot->pose);
  frame.stored->lattice->apply(frame.stored->frame, knot->pose);
  knot->shifted = playout::shifted_blocks(sources.rig, knot->pose);
  return {frame.time, &knot->pose, knot->shifted};
}

// They count from the poses at both ends of their stretch, even across a cut, so they are of no use
// if either frame was lost.
void PoseBuilder::add_in_betweens(const Sources& sources, RoomTime time, anim::Pose& out) {
  const Tick tick = sources.rate.at_or_before(time);
  const std::span<const playout::InBetween> keys = sources.frames.in_betweens_from(tick);
  const RoomTime start = sources.rate.time_of(tick);
  if (keys.empty() || time <= start + TickRate::kSlack) return;
  const RoomTime end = sources.rate.time_of(tick + 1);
  const TimedFrames frames = sources.frames.timed_around(sources.rate, time);
  const auto& [before, from, to, after] = frames;
  const bool is_held = from.stored->held_until > tick && to.stored == nullptr;
  if (!is_complete(from.stored) ||
      (!is_held && (from.time != start || to.time != end || !is_complete(to.stored))))
    return;
  const anim::Pose& first = *decode(sources, frames, 1).pose;
  const anim::Pose& last = is_held ? first : *decode(sources, frames, 2).pose;
  const double share = to_seconds(time - start) / to_seconds(end - start);
  playout::apply_in_betweens({sources.rig, first, last}, keys,
                             static_cast<float>(share * playout::kSlots), out);
}

void PoseBuilder::build(const Sources& sources, RoomTime time, DrawnPose& out) {
  TimedFrames frames = sources.frames.timed_around(sources.rate, time);
  const StoredFrame* from = frames[1].stored;
  for (TimedFrame& frame : frames) {
    if (frame.stored == nullptr || frame.stored == from) continue;
    const bool known = is_complete(frame.stored) || sources.timeline.has_curves_at(frame.time);
    if (!known || frame.stored->frame.jumps != from->frame.jumps) frame = {};
  }
  const StoredFrame* to = frames[2].stored;
  if (to == nullptr) frames[3] = {};

  out.root = root_at(sources, time);
  out.teleports = teleports_at(sources, time);
  out.jumps = from->frame.jumps;
  if (!has_joints(from) && !has_joints(to)) return evaluate(sources, time, std::nullopt, out.pose);

  const playout::Knots knots{decode(sources, frames, 0), decode(sources, frames, 1),
                             decode(sources, frames, 2), decode(sources, frames, 3)};
  if (is_complete(from) || is_complete(to)) {
    evaluate(sources, time, {{knots}}, out.pose);
    return add_in_betweens(sources, time, out.pose);
  }

  anim::JointSet carried = from->lattice->joints(from->frame);
  if (to != nullptr) carried |= to->lattice->joints(to->frame);
  evaluate(sources, time, {{knots, &carried}}, out.pose);
}

void PoseBuilder::forget_knots() {
  for (DecodedKnot& knot : knots_) knot.serial = 0;
}

}  // namespace posewire::sdk
