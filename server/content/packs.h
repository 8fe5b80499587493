// From files to the packs that rooms take. A room itself never sees an importer or the disk.
#pragma once

#include <posewire/commands.h>
#include <posewire/result.h>

#include <memory>

#include "server/room/room.h"

namespace posewire::content {

// Imports the command's path or data. It is slow and touches no room, so any thread may call it.
Result<std::shared_ptr<const room::AssetPack>> import_pack(const Load& load);

// Gives a new room the rigs that every room has.
void load_built_in_rigs(room::Room& room);

// Room::apply() for a caller that can wait: a Load is imported here and now.
Status apply(room::Room& room, const Command& command, const room::Sender& sender = {});

}  // namespace posewire::content
