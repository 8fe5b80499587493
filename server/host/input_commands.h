// Turns an owner's inputs back into the commands that they were made from.
#pragma once

#include "common/protocol/inputs.h"
#include "server/host/batches.h"
#include "server/replication/viewer.h"

namespace posewire::host {

// The character that a viewer knows by a slot, if it is still in the room.
const room::Character* character_at(wire::Slot slot, const replication::Viewer& viewer,
                                    const room::Room& room);

// Adds a command and its ticket for each id among the inputs.
void add_commands(const wire::Inputs& inputs, const replication::Viewer& viewer,
                  const room::Room& room, Submission& out);

}  // namespace posewire::host
