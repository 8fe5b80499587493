#pragma once

#include <posewire/token.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "common/net/socket/address.h"
#include "tools/view/source.h"

namespace posewire::view {

struct RoomSettings {
  net::Address server;
  Key key{};
  std::string room;
  std::string name;
  Role role = Role::kController;
  std::vector<std::filesystem::path> assets;  // Where to find meshes.
};

// Joins a room through the SDK, and keeps trying for as long as it cannot.
Result<std::unique_ptr<Source>> open_room(RoomSettings settings);

}  // namespace posewire::view
