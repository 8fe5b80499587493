#pragma once

#include <string_view>

#include "server/room/tick_state.h"

namespace posewire::room {

// Whom a command comes from. The default is the process that holds the room.
struct Sender {
  Role role = Role::kController;
  std::string_view name;
  state::Origin origin;

  bool is_controller() const { return role == Role::kController; }
  bool owns(const CharacterInfo& character) const {
    return role != Role::kViewer && !name.empty() && character.spawn.owner == name;
  }
};

}  // namespace posewire::room
