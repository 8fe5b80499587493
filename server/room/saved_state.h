#pragma once

#include <posewire/commands.h>

#include <vector>

#include "server/room/room.h"

namespace posewire::room {

// The commands that rebuild a room in an empty one that has the same files: assets that commands
// loaded, characters, tracks at their phases and in mid-fade, poses, drives, shapes and interest.
// Force-based joints keep their settings and places, but not their velocities.
std::vector<Command> saved_state(const Room& room);

// Its part for the solids, in room_solids.cpp.
void save_solids(const physics::Scenery& scenery, std::vector<Command>& out);

}  // namespace posewire::room
