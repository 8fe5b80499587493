// Everything that an operator can set. docs/operating.md describes each.
#pragma once

#include <posewire/commands.h>
#include <posewire/room_options.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/daemon/config/table_reader.h"
#include "server/daemon/log.h"

namespace posewire::daemon {

inline constexpr std::string_view kDefaultRoom = "default";
inline constexpr double kLongestWait = 86400;  // Of any setting in seconds.
inline constexpr std::uint32_t kMostRooms = 4096;

struct RoomSettings {
  RoomOptions options;
  double idle_timeout = 0;  // Seconds without a viewer after which it closes; 0 for never.
  bool record = false;      // From its first tick.
};

struct AgonesSettings {
  std::optional<std::uint16_t> port;  // The sidecar's, on this host. None outside a fleet.
  double health_interval = 2;
  double idle_timeout = 60;  // Seconds without a room after which an allocated server ends.
};

struct WebSocketSettings {
  std::string listen;                // Empty for no listener.
  std::vector<std::string> origins;  // Of the pages that may connect; none means all.
  std::string certificate_file;      // With the next, it turns TLS on.
  std::string key_file;
  double timeout = 10;  // Seconds in which a peer must show a good token.
};

struct Settings {
  std::string listen = "127.0.0.1:40000";
  std::vector<std::string> advertise;
  std::string key_file;
  std::uint32_t max_rooms = 256;
  std::uint32_t max_connections = 16384;
  std::uint32_t socket_buffer = 16 << 20;
  double drain = 3;
  double stall_timeout = 10;

  std::string admin = "127.0.0.1:40080";
  std::string admin_secret_file;
  std::uint32_t admin_max_body = 384 << 20;  // The largest file in base64, and commands besides.
  double admin_timeout = 30;

  LogLevel log_level = LogLevel::kInfo;
  LogFormat log_format = LogFormat::kText;

  std::vector<Load> assets;  // A path may also be a folder.
  bool watch = false;
  std::string recordings;  // A folder. Without one, nothing can be recorded.
  // A recording goes on in a new file past either of the first two. 0 is no limit.
  double recording_file_seconds = 0;
  std::uint64_t recording_file_bytes = 0;
  std::uint64_t recordings_max_bytes = 0;  // Past it, the oldest files are deleted.

  RoomSettings room_defaults;
  std::map<std::string, RoomSettings> rooms;  // Open from the start.

  WebSocketSettings websocket;
  AgonesSettings agones;

  // What a room of that name starts from, whenever it is opened.
  const RoomSettings& of_room(const std::string& name) const {
    const auto configured = rooms.find(name);
    return configured != rooms.end() ? configured->second : room_defaults;
  }
};

// The defaults, then the file if there is one, then `adjust`. The file's rooms start from the
// room defaults as adjusted, and if it lists none there is kDefaultRoom.
Result<Settings> read_settings(const std::optional<std::filesystem::path>& file,
                               const std::function<void(Settings&)>& adjust);

// Changes what the table gives, and checks the outcome.
void read_room(TableReader table, RoomSettings& room);
// In the form that read_room takes.
nlohmann::ordered_json to_json(const RoomSettings& room);

// Refuses a room that is to be recorded when there is nowhere to put that.
Status check_recordable(const RoomSettings& room, const Settings& settings);
Status check(const WebSocketSettings& websocket);

Status check_room_name(std::string_view name);

}  // namespace posewire::daemon
