#pragma once

#include "common/state/rules.h"
#include "server/room/catalog.h"
#include "server/room/character.h"
#include "server/room/library.h"

namespace posewire::room {

// The changes that move a character's playing tracks on to a new pack's versions of their clips.
Result<state::Changes> plan_replacements(const Character& character, Library& library,
                                         const LoadedPack& loaded, RoomTime now);

}  // namespace posewire::room
