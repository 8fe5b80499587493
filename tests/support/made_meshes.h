// GLB files made to order: levels for solids, and a skinned person.
#pragma once

#include <posewire/commands.h>

#include <span>
#include <string_view>

#include "common/base/bytes.h"

namespace posewire::test {

// The boxes' faces as one mesh. `nodes` is the JSON of the nodes that show it.
Bytes level_glb(std::span<const SolidBox> boxes, std::string_view nodes = R"([{"mesh": 0}])");

// In a T-pose, with a block of skin on each bone and a head 0.9 m across. It has a rigid "Helmet"
// on its "Head", a rigid "Knife" on a "Slot" in its hand, a skinned "Cape" bone and a "FootIK".
Bytes skinned_person_glb();

}  // namespace posewire::test
