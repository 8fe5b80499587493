#include "server/replication/streams/motion_trail.h"

#include <algorithm>

#include "common/base/prefetch.h"

namespace posewire::replication {

bool MotionTrail::repeat(Tick tick, Mark& mark) {
  if (known_before(tick) == marks_.size() && std::ranges::all_of(marks_, &Mark::still)) {
    tick_ = tick;
    return false;
  }
  mark = marks_[0];
  mark.still = true;
  return true;
}

// As the SDK's FrameBuffer chooses them: no tangent is taken across a rest or a cut.
std::optional<room::InBetweenFitter::Stretch> MotionTrail::stretch_before(const Mark& newest,
                                                                          Tick tick,
                                                                          const anim::Rig& rig,
                                                                          TickRate rate) const {
  if (known_before(tick) < 2) return std::nullopt;
  const Mark& to = marks_[0];
  const Mark& from = marks_[1];
  const auto knot = [&](const Mark& mark, Tick age, bool is_used) {
    if (!is_used || mark.jumps != from.jumps) return playout::Knot();
    return playout::Knot{rate.time_of(tick - age), &mark.pose, mark.shifted};
  };
  const playout::Knots knots{knot(marks_[2], 3, count_ > 2 && !from.still && !to.still),
                             knot(from, 2, true), knot(to, 1, true),
                             knot(newest, 0, to.jumps == from.jumps && !to.still && !newest.still)};
  return {{{rig, from.pose, to.pose}, knots, rate.time_of(tick - 1)}};
}

void MotionTrail::push(Mark& newest, Tick tick) {
  count_ = std::min(known_before(tick) + 1, marks_.size());
  tick_ = tick;
  for (Mark& mark : marks_) std::swap(mark, newest);
}

void MotionTrail::prefetch() const {
  using anim::Pose;
  for (const Mark& mark : std::span(marks_).first(count_)) {
    const Pose& pose = mark.pose;
    prefetch_all(std::span(pose.row(Pose::kQx), 4 * pose.stride()));
    // Most rigs shift only their hips.
    for (const Pose::Row row : {Pose::kTx, Pose::kTy, Pose::kTz, Pose::kSx, Pose::kSy, Pose::kSz})
      prefetch_line(pose.row(row));
  }
}

}  // namespace posewire::replication
