#pragma once

#include <memory>
#include <span>
#include <vector>

#include "server/room/room.h"

namespace posewire::room {

struct Bake {
  std::shared_ptr<const ClipAsset> clip;
  std::shared_ptr<const RigAsset> rig;
  anim::InPlace in_place = anim::InPlace::kNo;
  bool is_foreign = false;  // So it must be adapted to the rig first.
  bool retarget = false;

  bool is_done() const;
  void run() const;  // On any thread. A failure is remembered, and refuses the play.

  auto operator<=>(const Bake&) const = default;
};

// What applying these commands would stop to bake, as far as can be told beforehand.
std::vector<Bake> bakes_needed(const Room& room, std::span<const Command> commands,
                               const Sender& sender);

}  // namespace posewire::room
