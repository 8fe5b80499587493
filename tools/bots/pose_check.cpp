#include "tools/bots/pose_check.h"

#include <utility>

namespace posewire::bots {
namespace {

constexpr std::size_t kMostWaitingJoints = (std::size_t{256} << 20) / sizeof(glm::vec3);

// A time between two ticks needs the later one, to interpolate toward and to tell a cut by.
bool has_reached(const Truth& truth, RoomTime time) {
  return truth.room().rate().at_or_before(time + TickRate::kSlack) < truth.finished();
}

}  // namespace

void PoseCheck::compare(std::string_view character, RoomTime time,
                        std::span<const WorldTransform> joints, const Truth& truth) {
  const room::TickState& state = truth.room().state();
  const room::CharacterState* actual = truth.room().state_of(character);
  if (actual == nullptr ||
      time + TickRate::kSlack < state.rate.time_of(state.oldest_tick(*actual))) {
    ++unchecked_;
    return;
  }
  meter_.compare(joints, state, *actual, time);
}

void PoseCheck::sample(const Character& drawn, std::span<const WorldTransform> joints,
                       const Truth& truth) {
  meter_.count(drawn);
  const RoomTime time(from_seconds(drawn.time()));
  if (has_reached(truth, time)) return compare(drawn.name(), time, joints, truth);
  if (waiting_joints_ + joints.size() > kMostWaitingJoints) {
    ++unchecked_;
    return;
  }
  Drawing drawing{std::string(drawn.name()), to_glm(drawn.root().position)};
  drawing.joints.reserve(joints.size());
  for (const WorldTransform& joint : joints)
    drawing.joints.emplace_back(to_glm(joint.position) - drawing.origin);
  waiting_joints_ += joints.size();
  waiting_.emplace(time, std::move(drawing));
}

void PoseCheck::catch_up(const Truth& truth) {
  while (!waiting_.empty() && has_reached(truth, waiting_.begin()->first)) {
    const auto& [time, drawing] = *waiting_.begin();
    unpacked_.clear();
    for (const glm::vec3& joint : drawing.joints)
      unpacked_.push_back({to_plain(drawing.origin + glm::dvec3(joint))});
    compare(drawing.character, time, unpacked_, truth);
    waiting_joints_ -= drawing.joints.size();
    waiting_.erase(waiting_.begin());
  }
}

void PoseCheck::abandon_waiting() {
  unchecked_ += waiting_.size();
  waiting_.clear();
  waiting_joints_ = 0;
}

}  // namespace posewire::bots
