// A character as the commands that would make another like it, on any rig.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "server/room/character.h"

namespace posewire::room {

Spawn saved_spawn(const Character& character);

Attach saved_attachment(const Character& character);  // It must have a parent.

// Its time scale, parameters, tracks and constraints, at their phases and in mid-fade.
using ClipNamer = std::function<std::string(const state::ClipInfo&)>;
void save_animation(const Character& character, RoomTime now, const ClipNamer& name_of_clip,
                    std::vector<Command>& out);

}  // namespace posewire::room
