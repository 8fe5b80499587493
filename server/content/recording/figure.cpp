#include <algorithm>
#include <utility>

#include "common/anim/eval/blend.h"
#include "server/content/recording/replay.h"
#include "server/content/recording/segment.h"
#include "server/content/recording/segment_reader.h"

namespace posewire::recording {
namespace {

// The frame that motion leads to from the given one: the next, unless that begins with a cut.
const Performance::Frame& frame_after(const Performance& performance, std::size_t index,
                                      std::uint8_t cut) {
  const auto& frames = performance.frames;
  const bool goes_on = index + 1 < frames.size() && (frames[index + 1].flags & cut) == 0;
  return frames[goes_on ? index + 1 : index];
}

// A joint that is departed at only one end is at the clips' pose at the other.
void apply_departures(std::span<const Performance::Departure> from,
                      std::span<const Performance::Departure> to, float share, anim::Pose& pose) {
  while (!from.empty() || !to.empty()) {
    const std::size_t joint = std::min(from.empty() ? limits::kJoints : from.front().joint,
                                       to.empty() ? limits::kJoints : to.front().joint);
    const auto take = [&](std::span<const Performance::Departure>& rest) {
      if (rest.empty() || rest.front().joint != joint) return pose.joint(joint);
      return std::exchange(rest, rest.subspan(1)).front().transform;
    };
    const Trs start = take(from);
    pose.set_joint(joint, mix(start, take(to), share));
  }
}

}  // namespace

Figure::Figure(const Performance& performance, TickRate rate, RoomTime time)
    : performance_(&performance), time_(time) {
  const Tick tick = rate.at_or_before(time);
  frame_ = static_cast<std::size_t>(tick - performance.first_tick);
  share_ = static_cast<float>(to_seconds(time - rate.time_of(tick)) * rate.per_second());
}

std::uint64_t Figure::id() const {
  return performance_->id;
}
const std::string& Figure::name() const {
  return performance_->name;
}
Ties Figure::ties() const {
  return performance_->ties;
}
state::AssetId Figure::rig_id() const {
  return performance_->rig->id;
}
const std::string& Figure::rig_name() const {
  return performance_->rig->name;
}
const std::shared_ptr<const anim::Rig>& Figure::rig() const {
  return performance_->rig->rig;
}
const state::Timeline& Figure::timeline() const {
  return performance_->timeline;
}
bool Figure::teleported() const {
  return (performance_->frames[frame_].flags & kTeleported) != 0;
}
bool Figure::jumped() const {
  return (performance_->frames[frame_].flags & kJumped) != 0;
}

Placement Figure::root() const {
  return mix(performance_->frames[frame_].root,
             frame_after(*performance_, frame_, kTeleported).root, share_);
}

anim::JointSet Figure::departed_joints() const {
  anim::JointSet joints;
  for (const auto& departure : performance_->departures_of(performance_->frames[frame_])) {
    joints.set(departure.joint);
  }
  return joints;
}

void Figure::pose(anim::Pose& out) const {
  thread_local std::vector<anim::Layer> layers;
  timeline().layers_at(time_, layers);
  out = rig()->rest_pose();
  // No room plays so many, but a file may say that one did.
  anim::blend(*rig(), std::span(layers).last(std::min(layers.size(), anim::kMaxLayers)),
              performance_->ties, out);
  const Performance::Frame& frame = performance_->frames[frame_];
  const Performance::Frame& next =
      share_ > 0 ? frame_after(*performance_, frame_, kTeleported | kJumped) : frame;
  apply_departures(performance_->departures_of(frame), performance_->departures_of(next), share_,
                   out);
}

}  // namespace posewire::recording
