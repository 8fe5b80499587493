#include "server/room/owner_motion.h"

#include "common/state/parameters.h"

namespace posewire::room {
namespace {

// The clock runs two of these behind a perfect link, which is about the time between two inputs.
constexpr Duration kHalfInputGap = std::chrono::milliseconds(20);
constexpr std::size_t kMostWaypoints = 128;

// In seconds at the top speed. The first is how far behind its owner a root may fall, as in an
// outage. The second keeps one that is too fast going until its owner has heard so.
constexpr double kFurthestBehind = 1;
constexpr double kCutShortTo = 0.25;

glm::dvec3 step_toward(const glm::dvec3& from, const glm::dvec3& to, double most) {
  const double distance = glm::distance(from, to);
  return distance <= most ? to : glm::mix(from, to, most / distance);
}

}  // namespace

bool OwnerMotion::head_for(Placement goal, std::optional<RoomTime> stamp, const Placement& root) {
  const bool in_reach = glm::distance(root.position, goal.position) <= kFurthestBehind * top_speed_;
  if (!in_reach) {
    goal.position = step_toward(root.position, goal.position, kCutShortTo * top_speed_);
    stamp.reset();
  }
  if (!stamp) {
    clock_.reset();
    path_ = {{RoomTime(), goal}};
    return in_reach;
  }

  const bool carries_on = clock_ && !path_.empty() && *stamp >= path_.back().stamp &&
                          *stamp - path_.back().stamp <= state::kLongestInputGap;
  if (!carries_on) {
    clock_ = std::make_unique<playout::PlayoutClock>(kHalfInputGap);
    path_ = {{*stamp - 2 * kHalfInputGap, this->goal(root)}};
  }
  if (path_.back().stamp == *stamp || path_.size() == kMostWaypoints) path_.pop_back();
  path_.push_back({*stamp, goal});
  clock_->observe(*stamp);
  return true;
}

Placement OwnerMotion::replay(RoomTime now) {
  if (!clock_) return path_.back().place;
  clock_->advance(Instant(now.time_since_epoch()));
  const RoomTime time = clock_->time();
  while (path_.size() > 1 && path_[1].stamp <= time) path_.erase(path_.begin());
  const Waypoint& from = path_.front();
  if (path_.size() == 1) return from.place;
  return mix(from.place, path_[1].place,
             state::Ramp{from.stamp, path_[1].stamp - from.stamp}.progress(time));
}

void OwnerMotion::step(RoomTime now, Duration elapsed, Placement& root) {
  if (path_.empty()) return;
  const Placement wanted = replay(now);
  root = {step_toward(root.position, wanted.position, top_speed_ * to_seconds(elapsed)),
          wanted.rotation};
}

}  // namespace posewire::room
