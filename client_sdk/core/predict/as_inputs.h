#pragma once

#include <vector>

#include "client_sdk/core/replica/remote_character.h"
#include "common/protocol/inputs.h"

namespace posewire::sdk {

// A command's values, or none if it must go whole, as a seek does. `arrival` is about when it will
// reach the server.
std::vector<wire::Input> as_inputs(const Command& command, const RemoteCharacter& character,
                                   RoomTime arrival);

}  // namespace posewire::sdk
