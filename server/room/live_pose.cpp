#include "server/room/live_pose.h"

#include <algorithm>
#include <span>

namespace posewire::room {
namespace {

using namespace std::chrono_literals;

constexpr Duration kUsualInterval = 16ms;
constexpr Duration kSilence = 400ms;  // Longer than the buffer can be, so that it has played out.
constexpr Duration kFadeIn = 100ms;
constexpr Duration kFadeOut = 250ms;
constexpr std::size_t kMostSamples = 96;

}  // namespace

LivePose::LivePose(std::size_t joint_count) : clock_(kUsualInterval), joints_(joint_count) {}

void LivePose::drop_oldest() {
  std::ranges::rotate(std::span(samples_).first(count_), std::span(samples_).begin() + 1);
  --count_;
}

void LivePose::add(RoomTime stamp, const anim::Pose& pose, const anim::JointSet& joints,
                   RoomTime now) {
  const bool newest = count_ == 0 || stamp > clock_.newest();
  if (!newest && clock_.started() && stamp <= clock_.time()) return;
  if (newest) heard_at_ = now;
  clock_.observe(stamp);

  if (count_ == kMostSamples) drop_oldest();
  if (count_ == samples_.size()) samples_.emplace_back();
  Sample& sample = samples_[count_++];
  sample.stamp = stamp;
  sample.pose = pose;
  sample.joints = joints;
  for (std::size_t at = count_ - 1; at > 0 && samples_[at - 1].stamp > stamp; --at) {
    std::swap(samples_[at - 1], samples_[at]);
  }
}

void LivePose::apply(RoomTime now, anim::Pose& pose, anim::JointSet& moved) {
  clock_.advance(Instant(now.time_since_epoch()));
  const RoomTime time = clock_.time();
  while (count_ > 1 && samples_[1].stamp <= time) drop_oldest();
  const Sample& from = samples_[0];
  const Sample& to = samples_[count_ > 1 ? 1 : 0];
  const float share = state::Ramp{from.stamp, to.stamp - from.stamp}.progress(time);
  const bool streaming = now - heard_at_ < kSilence;

  for (std::size_t joint = 0; joint < joints_.size(); ++joint) {
    JointState& state = joints_[joint];
    if (from.joints[joint]) {
      const Trs start = from.pose.joint(joint);
      state.last = to.joints[joint] ? mix(start, to.pose.joint(joint), share) : start;
    }
    const float wanted = streaming && from.joints[joint] ? 1 : 0;
    if (state.weight.to != wanted) {
      state.weight = state.weight.toward(wanted, now, wanted > 0 ? kFadeIn : kFadeOut);
    }
    if (const float weight = state.weight.at(now); weight > 0) {
      const Trs animated = pose.joint(joint);
      state.last.scale = animated.scale;
      pose.set_joint(joint, mix(animated, state.last, weight));
      moved.set(joint);
    }
  }
}

bool LivePose::is_over(RoomTime now) const {
  return now - heard_at_ >= kSilence &&
         std::ranges::all_of(joints_, [now](const JointState& state) {
           return state.weight.to == 0 && now >= state.weight.end();
         });
}

}  // namespace posewire::room
