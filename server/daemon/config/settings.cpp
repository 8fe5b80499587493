#include "server/daemon/config/settings.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "common/base/error.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "common/files/files.h"
#include "common/net/secure/connect_token.h"
#include "server/daemon/config/toml.h"
#include "server/room/room.h"

namespace posewire::daemon {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLargestFile = 1 << 20;

void read_path(TableReader& table, std::string_view key, const fs::path& folder, std::string& out) {
  table.read(key, out);
  if (!out.empty()) out = (folder / out).string();
}

Load read_asset(TableReader table, const fs::path& folder) {
  Load asset;
  read_path(table, "path", folder, asset.path);
  table.read("name", asset.name);
  table.read("scale", asset.scale, 1e-9, limits::kMagnitude);
  table.read("skip_frames", asset.skip_frames);
  table.read("bare_poses_are_placeholders", asset.bare_poses_are_placeholders);
  table.finish();
  if (asset.path.empty()) table.require(invalid("it needs a path"));
  return asset;
}

void read_admin(TableReader table, const fs::path& folder, Settings& settings) {
  table.read("listen", settings.admin);
  read_path(table, "secret_file", folder, settings.admin_secret_file);
  table.read("max_body", settings.admin_max_body, 1024, 1 << 30);
  table.read("timeout", settings.admin_timeout, 0.1, kLongestWait);
  table.finish();
}

void read_log(TableReader table, Settings& settings) {
  table.choose("level", settings.log_level, {"debug", "info", "warning", "error"});
  table.choose("format", settings.log_format, {"text", "json"});
  table.finish();
}

void read_agones(TableReader table, AgonesSettings& agones) {
  table.read("health_interval", agones.health_interval, 0.01, 60);
  table.read("idle_timeout", agones.idle_timeout, 0, kLongestWait);
  table.finish();
}

void read_websocket(TableReader table, const fs::path& folder, WebSocketSettings& websocket) {
  table.read("listen", websocket.listen);
  table.read("origins", websocket.origins);
  read_path(table, "certificate_file", folder, websocket.certificate_file);
  read_path(table, "key_file", folder, websocket.key_file);
  table.read("timeout", websocket.timeout, 0.1, 60);
  table.finish();
}

// As a browser sends it. One with a path, a wildcard or its scheme's own port would never match.
bool is_origin(std::string_view text) {
  constexpr std::string_view kAfterScheme = "://";
  const std::size_t scheme_end = text.find(kAfterScheme);
  if (scheme_end == 0 || scheme_end == std::string_view::npos) return false;
  const std::string_view host = text.substr(scheme_end + kAfterScheme.size());
  const bool names_usual_port = host.ends_with(text.starts_with("https:") ? ":443" : ":80");
  return !host.empty() && !names_usual_port &&
         host.find_first_of("/?#*@ ") == std::string_view::npos;
}

void read_all_but_rooms(TableReader& top, const fs::path& folder, Settings& settings) {
  top.read("listen", settings.listen);
  top.read("advertise", settings.advertise);
  read_path(top, "key_file", folder, settings.key_file);
  top.read("max_rooms", settings.max_rooms, 1, kMostRooms);
  top.read("max_connections", settings.max_connections, 1, 1 << 20);
  top.read("socket_buffer", settings.socket_buffer, 1 << 16, 1 << 30);
  top.read("drain", settings.drain, 0, kLongestWait);
  top.read("stall_timeout", settings.stall_timeout, 0.1, kLongestWait);
  top.read("watch", settings.watch);
  read_path(top, "recordings", folder, settings.recordings);
  top.read("recording_file_seconds", settings.recording_file_seconds, 0, 1e9);
  top.read("recording_file_bytes", settings.recording_file_bytes, 0, 1e15);
  top.read("recordings_max_bytes", settings.recordings_max_bytes, 0, 1e15);
  read_admin(top.table("admin"), folder, settings);
  read_websocket(top.table("websocket"), folder, settings.websocket);
  read_log(top.table("log"), settings);
  read_agones(top.table("agones"), settings.agones);
  for (const TableReader& asset : top.listed_tables("assets")) {
    settings.assets.push_back(read_asset(asset, folder));
  }
  read_room(top.table("room_defaults"), settings.room_defaults);
}

void read_rooms(TableReader& top, Settings& settings) {
  if (!top.has("rooms")) settings.rooms.emplace(kDefaultRoom, settings.room_defaults);
  for (auto& [name, room] : top.named_tables("rooms")) {
    room.require(check_room_name(name));
    read_room(room, settings.rooms.emplace(name, settings.room_defaults).first->second);
  }
  top.require(check_recordable(settings.room_defaults, settings));
  for (const auto& [name, room] : settings.rooms) top.require(check_recordable(room, settings));
  if (settings.rooms.size() > settings.max_rooms) {
    top.require(invalid("it lists {} rooms, and max_rooms is {}", settings.rooms.size(),
                        settings.max_rooms));
  }
}

Status read_document(const fs::path& file, nlohmann::json& document, SourceLines& lines) {
  const Result<Bytes> bytes = read_file(file, kLargestFile);
  if (!bytes) return bytes.error();
  return parse_toml(text_of(*bytes), document, lines);
}

std::vector<InterestTier> read_tiers(std::vector<TableReader> tables) {
  std::vector<InterestTier> tiers;
  for (TableReader& table : tables) {
    InterestTier& tier = tiers.emplace_back();
    table.read("range", tier.range);
    table.read("rate", tier.rate);
    table.read("tolerance_scale", tier.tolerance_scale);
    table.finish();
  }
  return tiers;
}

void read_gravity(TableReader& table, Vec3& gravity) {
  std::array<double, 3> parts{gravity.x, gravity.y, gravity.z};
  table.read("gravity", parts);
  const auto part = [&](std::size_t axis) {
    return static_cast<float>(std::clamp<double>(parts.at(axis), -1e9, 1e9));
  };
  gravity = {part(0), part(1), part(2)};
}

// So that -9.81F is not shown as -9.8100004196167.
double as_typed(float value) {
  return std::stod(fmt::format("{}", value));
}

}  // namespace

Result<Settings> read_settings(const std::optional<fs::path>& file,
                               const std::function<void(Settings&)>& adjust) {
  const std::string place = printable(file.value_or("settings").string());
  nlohmann::json document = nlohmann::json::object();
  SourceLines lines;
  Status status = file ? read_document(*file, document, lines) : Status();
  if (!status) return located(place, status.error());

  Settings settings;
  TableReader top(document, status, &lines);
  read_all_but_rooms(top, file.value_or("").parent_path(), settings);
  adjust(settings);
  read_rooms(top, settings);
  top.finish();
  if (!status) return located(place, status.error());
  return settings;
}

void read_room(TableReader table, RoomSettings& room) {
  RoomOptions& options = room.options;
  table.read("tick_rate", options.tick_rate);
  read_gravity(table, options.gravity);
  table.read("ground", options.ground);
  table.read("history", options.history);
  std::vector<InterestTier> tiers = read_tiers(table.listed_tables("tiers"));
  if (table.has("tiers")) options.tiers = std::move(tiers);
  table.read("max_characters", options.max_characters);
  table.read("max_viewers", options.max_viewers);
  table.read("max_viewer_budget", options.max_viewer_budget);
  table.read("owner_commands_per_second", options.owner_commands_per_second);
  table.read("owner_live_poses_per_second", options.owner_live_poses_per_second);
  table.read("owner_max_speed", options.owner_max_speed);
  table.read("owner_max_reach", options.owner_max_reach);
  table.read("owner_max_move_speed", options.owner_max_move_speed);
  table.read("owner_max_fade", options.owner_max_fade);
  table.read("owner_max_additive", options.owner_max_additive);
  table.read("owner_bytes_per_second", options.owner_bytes_per_second);
  table.read("threads", options.threads);
  table.read("idle_timeout", room.idle_timeout, 0, kLongestWait);
  table.read("record", room.record);
  table.finish();
  table.require(room::check(options));
}

nlohmann::ordered_json to_json(const RoomSettings& room) {
  const RoomOptions& options = room.options;
  const Vec3& gravity = options.gravity;
  nlohmann::ordered_json tiers = nlohmann::ordered_json::array();
  for (const InterestTier& tier : options.tiers) {
    tiers.push_back(
        {{"range", tier.range}, {"rate", tier.rate}, {"tolerance_scale", tier.tolerance_scale}});
  }
  nlohmann::ordered_json object{
      {"tick_rate", options.tick_rate},
      {"gravity", {as_typed(gravity.x), as_typed(gravity.y), as_typed(gravity.z)}},
      {"ground", options.ground.value_or(0)},
      {"history", options.history},
      {"tiers", std::move(tiers)},
      {"max_characters", options.max_characters},
      {"max_viewers", options.max_viewers},
      {"max_viewer_budget", options.max_viewer_budget},
      {"owner_commands_per_second", options.owner_commands_per_second},
      {"owner_live_poses_per_second", options.owner_live_poses_per_second},
      {"owner_max_speed", options.owner_max_speed},
      {"owner_max_reach", options.owner_max_reach},
      {"owner_max_move_speed", options.owner_max_move_speed},
      {"owner_max_fade", options.owner_max_fade},
      {"owner_max_additive", options.owner_max_additive},
      {"owner_bytes_per_second", options.owner_bytes_per_second},
      {"threads", options.threads},
      {"idle_timeout", room.idle_timeout},
      {"record", room.record}};
  if (!options.ground) object.erase("ground");
  return object;
}

Status check_recordable(const RoomSettings& room, const Settings& settings) {
  if (!room.record || !settings.recordings.empty()) return {};
  return invalid("record is set, but the server has no recordings folder");
}

Status check(const WebSocketSettings& websocket) {
  for (const std::string& origin : websocket.origins) {
    if (is_origin(origin)) continue;
    return invalid("{} is not an origin, such as https://game.example or http://localhost:8080",
                   quote(origin));
  }
  if (websocket.certificate_file.empty() != websocket.key_file.empty()) {
    return invalid("TLS needs both a certificate and its key");
  }
  return {};
}

Status check_room_name(std::string_view name) {
  if (name.size() <= net::kTokenNameBytes) return check_name("room", name);
  return invalid("the room name {} is over a token's limit of {} bytes", quote(name),
                 net::kTokenNameBytes);
}

}  // namespace posewire::daemon
