#pragma once

#include <posewire/server.h>

#include "server/host/room_host.h"

namespace posewire::embed {

// Leaves `out` alone if it fails.
Status take_snapshot(const host::RoomHost& host, std::string_view name, const Rewind& rewind,
                     Snapshot& out);

}  // namespace posewire::embed
