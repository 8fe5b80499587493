#pragma once

#include <map>
#include <optional>
#include <string>

#include "server/room/hit_shapes.h"
#include "tools/view/room_link.h"

namespace posewire::view {

// The hit shapes that a game has given its characters, which only a controller is told. It must
// outlive the link's calls back.
class CustomShapes {
 public:
  // Null if it has its rig's, as far as is known. Asks again if that is some seconds old.
  const room::HitShapes* find(RoomLink& link, const sdk::RemoteCharacter& character,
                              const std::string& name, Instant now);
  void forget(const std::string& name) { known_.erase(name); }

 private:
  struct Known {
    std::shared_ptr<const anim::Rig> rig;
    std::optional<room::HitShapes> shapes;
    Instant next_ask;
  };

  std::map<std::string, Known> known_;
  int awaited_ = 0;
};

}  // namespace posewire::view
