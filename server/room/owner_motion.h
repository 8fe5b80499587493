#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "common/base/math.h"
#include "common/playout/playout_clock.h"

namespace posewire::room {

// A root that its owner moves. It replays the owner's path at the pace that was stamped on it,
// however unevenly that arrives, and never goes faster than the room's limit.
class OwnerMotion {
 public:
  explicit OwnerMotion(double top_speed) : top_speed_(top_speed) {}

  // Where it will come to rest, unless it is told more.
  const Placement& goal(const Placement& root) const {
    return path_.empty() ? root : path_.back().place;
  }

  // False if the goal is out of reach; it then heads a little way toward it. `stamp` is on the
  // owner's clock. With none, it goes straight there.
  bool head_for(Placement goal, std::optional<RoomTime> stamp, const Placement& root);
  void halt() { path_.clear(); }

  // Call once a tick.
  void step(RoomTime now, Duration elapsed, Placement& root);

 private:
  struct Waypoint {
    RoomTime stamp;
    Placement place;
  };

  Placement replay(RoomTime now);

  double top_speed_;
  std::vector<Waypoint> path_;
  std::unique_ptr<playout::PlayoutClock> clock_;  // Null if the path has no stamps.
};

}  // namespace posewire::room
