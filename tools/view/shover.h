#pragma once

#include <map>
#include <string>
#include <utility>

#include "tools/view/room_link.h"
#include "tools/view/shove.h"

namespace posewire::view {

// Shoves characters, and puts back each joint that it had to loosen. It asks the server for the
// joint's settings both times, so that it restores the game's own and undoes nothing newer.
class Shover {
 public:
  static constexpr Duration kLooseFor = std::chrono::milliseconds(1500);

  // It must outlive the links' calls back.
  void shove(RoomLink& link, const Shove& shove, std::shared_ptr<const anim::Rig> rig,
             RoomLink::Replied done);
  void update(RoomLink& link, Instant now);

  // From now on joints are put back at once.
  void hurry() { loose_for_ = Duration(0); }
  bool is_idle() const { return planning_ == 0 && loose_.empty(); }

 private:
  using Key = std::pair<std::string, std::string>;  // A character and a joint.
  struct LooseJoint {
    std::shared_ptr<const anim::Rig> rig;
    std::size_t joint = 0;
    anim::JointDrive before;
    Instant struck_at;
    int awaited = 0;  // Replies and answers; until they come, its settings are not known.
  };

  void strike(RoomLink& link, const Shove& shove, const std::shared_ptr<const anim::Rig>& rig,
              ShovePlan plan, RoomLink::Replied done);
  void restore(RoomLink& link, const Key& key);
  void settle(const Key& key, const Status& outcome);

  std::map<Key, LooseJoint> loose_;
  int planning_ = 0;
  Duration loose_for_ = kLooseFor;
  Instant now_;
};

}  // namespace posewire::view
