#pragma once

#include <posewire/commands.h>
#include <posewire/result.h>

#include <filesystem>
#include <string>
#include <vector>

#include "tools/simulate/world.h"

namespace posewire::sim {

// A scenario file, checked, with its times on the room's clock and its paths resolved.
struct Scenario {
  struct Viewer {
    RoomTime join_at;
    World::PeerSetup setup;
  };
  struct Step {
    RoomTime at;
    std::string by;
    Result<Command> command;  // One that cannot be read is refused when its time comes.
    bool predict = false;
  };

  World::Setup world;
  RoomTime end;
  std::vector<Load> assets;
  std::vector<Viewer> viewers;
  std::vector<Step> steps;
  std::vector<RoomTime> probes;  // In order.
  std::vector<std::string> warnings;
};

Result<Scenario> read_scenario(const std::filesystem::path& file);

}  // namespace posewire::sim
