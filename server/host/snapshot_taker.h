#pragma once

#include <posewire/queries.h>

#include <vector>

#include "server/room/rewind.h"

namespace posewire::host {

class RoomHost;

// Answers a game's questions about a character's recent past. It holds only scratch memory.
class SnapshotTaker {
 public:
  Status take(const RoomHost& host, std::string_view name, const Rewind& rewind, Snapshot& out);

 private:
  void describe(const anim::Rig& rig, const room::PlacedPose& from, Snapshot& out);

  room::Rewinder rewinder_;
  std::vector<anim::ModelJoint> model_joints_;
};

}  // namespace posewire::host
