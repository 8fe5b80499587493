// From files to the packs that rooms take. A room itself never sees an importer or the disk.
#pragma once

#include <posewire/commands.h>
#include <posewire/result.h>

#include <memory>
#include <variant>

#include "server/room/room.h"

namespace posewire::content {

// Imports the command's path or data. It is slow and touches no room, so any thread may call it.
Result<std::shared_ptr<const room::AssetPack>> import_pack(const Load& load);

// A command's file, read and made ready for any room.
using Prepared =
    std::variant<std::shared_ptr<const room::AssetPack>, std::shared_ptr<const physics::Obstacle>>;

// For a command that may_have_file(). It too is slow, and any thread may call it.
Result<Prepared> prepare_file(const Command& command);
// Does the rest of that command, which no longer needs its path or data.
Status apply_prepared(room::Room& room, const Command& command, const Result<Prepared>& file);

// Gives a new room the rigs that every room has.
void load_built_in_rigs(room::Room& room);

// Room::apply() for a caller that can wait: a file is imported here and now.
Status apply(room::Room& room, const Command& command, const room::Sender& sender = {});

}  // namespace posewire::content
