#pragma once

#include <optional>
#include <string_view>

#include "server/room/tick_state.h"

namespace posewire::room {

// Whom a command comes from. The default is the process that holds the room.
struct Sender {
  Role role = Role::kController;
  std::string_view name;
  state::Origin origin;

  // What a `move` that came as an input says of itself.
  struct MoveStamp {
    RoomTime time;                  // On the sender's clock.
    std::uint64_t corrections = 0;  // As the sender last knew them.
  };
  std::optional<MoveStamp> move;
  bool carries_on =
      false;  // Its plays go on with another character's, which has had their markers.

  bool is_controller() const { return role == Role::kController; }
  bool owns(const CharacterInfo& character) const {
    return role != Role::kViewer && !name.empty() && character.spawn.owner == name;
  }
};

}  // namespace posewire::room
