#pragma once

#include <vector>

#include "client_sdk/core/replica/remote_character.h"
#include "common/anim/eval/constraints.h"

namespace posewire::view {

// Those of a character at the moment that it shows. Only a `hybrid` connection is sent them.
std::vector<anim::Constraint> constraints_of(const sdk::RemoteCharacter& character);

}  // namespace posewire::view
