#pragma once

#include <posewire/types.h>

#include <cstdint>
#include <optional>
#include <vector>

namespace posewire {

// How well a viewer with a focus is sent the characters up to some distance from it.
struct InterestTier {
  double range = 0;            // Metres.
  double rate = 30;            // Poses a second, at most; one a tick is the most there can be.
  double tolerance_scale = 1;  // Times the viewer's own tolerance.
};

struct RoomOptions {
  int tick_rate = 30;
  Vec3 gravity{0, -9.81F, 0};
  std::optional<double> ground;  // The height of the plane that force-based joints fall on.
  double history = 1;            // Seconds of poses kept for rewinding.

  // Nearest first. Characters beyond the last are not sent.
  std::vector<InterestTier> tiers{{10, 240, 1}, {30, 10, 10}, {100, 2, 50}};

  std::uint32_t max_characters = 65536;
  std::uint32_t max_viewers = 4096;
  std::uint32_t max_viewer_budget = 4 << 20;  // Bytes a second, whatever a viewer asks for.

  double owner_commands_per_second = 120;
  double owner_live_poses_per_second = 240;
  double owner_max_speed = 4;  // Of a track, in either direction.
  double owner_max_reach = 5;  // Metres that an owner may pose a joint from its rest position.
  double owner_max_move_speed = 20;  // Metres a second.
  double owner_max_fade = 10;        // Seconds.
  double owner_max_additive = 3;     // The sum of the weights that it gives to additive tracks.
  // What an owner's commands on one character may cost each of its viewers in records.
  double owner_bytes_per_second = 8192;

  // How many share the work of a tick, with the one that runs it. The bytes sent do not change.
  std::uint32_t threads = 1;
};

}  // namespace posewire
