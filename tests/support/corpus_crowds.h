// Rooms full of the corpus's characters. Callers check that the corpus is there.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "server/room/room.h"

namespace posewire::test {

// The 19 motion-capture takes, in metres and without their added first frame.
std::vector<std::shared_ptr<const room::AssetPack>> capture_takes();

// The 53-joint glTF humanoid, named "man", and the full names of its looping clips.
std::shared_ptr<const room::AssetPack> humanoid();
std::vector<std::string> humanoid_loops();

}  // namespace posewire::test
