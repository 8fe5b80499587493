#include "server/daemon/fleet/agones.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/base/error.h"
#include "common/base/text.h"
#include "server/content/formats/strict_json.h"
#include "server/daemon/pause.h"

namespace posewire::daemon {
namespace {

constexpr const char* kSidecarHost = "localhost";
constexpr std::string_view kPortName = "posewire";
constexpr std::string_view kRoomAnnotation = "posewire/room";
constexpr std::string_view kOutdatedLabel = "posewire/outdated";
constexpr std::string_view kAllocationAnnotation = "agones.dev/last-allocated";

constexpr Duration kCallTimeout = std::chrono::seconds(1);
constexpr Duration kLongestQuietWatch = std::chrono::minutes(10);
constexpr Duration kWatchRetry = std::chrono::milliseconds(250);

using Keys = std::initializer_list<std::string_view>;

// Null if it is absent: the sidecar leaves out, or sends as null, whatever is not set yet.
const nlohmann::json& member_at(const nlohmann::json& root, Keys keys) {
  static const nlohmann::json absent;
  const nlohmann::json* value = &root;
  for (const std::string_view key : keys) value = value->contains(key) ? &value->at(key) : &absent;
  return *value;
}

std::string text_at(const nlohmann::json& root, Keys keys) {
  const nlohmann::json& value = member_at(root, keys);
  return value.is_string() ? value.get<std::string>() : "";
}

bool is_allocated(const nlohmann::json& record) {
  return text_at(record, {"status", "state"}) == "Allocated";
}

// The sidecar gives an undeclared counter a plain 500, which only its text tells apart.
Error to_error(const HttpResponse& response) {
  const bool absent =
      response.status == 404 || response.body.find("not found") != std::string::npos;
  return make_error(absent ? ErrorCode::kNotFound : ErrorCode::kUnavailable, "status {}: {}",
                    response.status, quote(response.body));
}

// Only IPs will do: a name may mean something else inside the pod than to a player, or nothing.
Result<std::vector<net::Address>> public_addresses(const nlohmann::json& record) {
  const nlohmann::json& ports = member_at(record, {"status", "ports"});
  if (ports.empty()) return invalid("the record has no address and port yet");
  const auto named = std::find_if(ports.begin(), ports.end(), [](const nlohmann::json& port) {
    return text_at(port, {"name"}) == kPortName;
  });
  const std::string port =
      member_at(named != ports.end() ? *named : ports.front(), {"port"}).dump();
  if (port == "0") return invalid("the record has no port yet");

  std::vector<net::Address> addresses;
  const auto add = [&](const std::string& host) {
    const bool is_ipv6 = host.find(':') != std::string::npos;
    const auto address =
        net::Address::parse(fmt::format("{}:{}", is_ipv6 ? "[" + host + "]" : host, port));
    if (address && std::ranges::count(addresses, *address) == 0) addresses.push_back(*address);
  };
  for (const std::string_view type : {"ExternalIP", "InternalIP"}) {
    for (const nlohmann::json& entry : member_at(record, {"status", "addresses"})) {
      if (text_at(entry, {"type"}) == type) add(text_at(entry, {"address"}));
    }
  }
  add(text_at(record, {"status", "address"}));
  if (addresses.empty())
    return invalid("the record has no IP address for the node; set `advertise`");
  return addresses;
}

}  // namespace

Agones::Agones(const Settings& settings, Rooms& rooms, Listener& listener, Log& log,
               Metrics& metrics)
    : settings_(&settings),
      rooms_(&rooms),
      listener_(&listener),
      log_(&log),
      metrics_(&metrics),
      calls_{kSidecarHost, *settings.agones.port, kCallTimeout},
      busy_at_(Instant::clock::now()),
      stream_{kSidecarHost, *settings.agones.port, kLongestQuietWatch},
      reporter_([this](const std::stop_token& stop) { report(stop); }),
      watcher_([this](const std::stop_token& stop) { watch(stop); }) {}

Result<std::string> Agones::call(const std::string& method, const std::string& target,
                                 const std::string& body) {
  const Result<HttpResponse> response = calls_.call(method, target, body);
  if (response && response->status == 200) return response->body;
  const Error error = response ? to_error(*response) : response.error();
  metrics_->add(Count::kAgonesFailures);
  log_->limited(LogLevel::kWarning, "a call to Agones failed",
                {{"route", target}, {"reason", error.message}});
  return error;
}

void Agones::report(const std::stop_token& stop) {
  bool announced = false;
  do {
    // An allocation has added one to the count, whether or not it opened a room.
    if (recount_.exchange(false)) counters_.erase("rooms");
    const Levels levels = rooms_->levels();
    // The sidecar may start after this process, so everything is tried again in the next round.
    if (levels.stalled_rooms > 0 || !call("POST", "/health")) continue;
    // One that drains, or that an update has outdated, shows no free places, so that none picks it.
    set_counter("rooms", levels.rooms,
                levels.ready && !outdated_ ? settings_->max_rooms : levels.rooms);
    set_counter("players", levels.viewers, settings_->max_connections);
    if (!announced && levels.ready) announced = announce();
    note_idleness(levels);
  } while (pause(stop, from_seconds(settings_->agones.health_interval)));
  if (call("POST", "/shutdown")) log_->info("told Agones of the shutdown");
}

Status Agones::advertise(const nlohmann::json& record) {
  if (!settings_->advertise.empty()) return {};
  const Result<std::vector<net::Address>> addresses = public_addresses(record);
  if (!addresses) return addresses.error();
  listener_->advertise(*addresses);
  return {};
}

bool Agones::announce() {
  const Result<std::string> text = call("GET", "/gameserver", "");
  if (!text) return false;
  const Result<nlohmann::json> record = formats::parse_object(*text);
  if (const Status known = record ? advertise(*record) : record.error(); !known) {
    log_->limited(LogLevel::kWarning, "cannot use the Agones record",
                  {{"reason", known.error().message}});
    return false;
  }
  // After a restart within an allocation, "ready" would hand the server back to the fleet.
  if (!is_allocated(*record) && !call("POST", "/ready")) return false;
  log_->info("ready in Agones", {{"address", listener_->advertised().front().to_string()}});
  return true;
}

void Agones::set_counter(const std::string& name, std::size_t count, std::size_t capacity) {
  std::optional<std::string>& sent = counters_.try_emplace(name, "").first->second;
  const std::string body =
      fmt::format(R"({{"count":"{}","capacity":"{}"}})", std::min(count, capacity), capacity);
  if (!sent || *sent == body) return;
  const Result<std::string> answer = call("PATCH", "/v1beta1/counters/" + name, body);
  if (answer) {
    sent = body;
  } else if (answer.error().code == ErrorCode::kNotFound) {
    sent.reset();
  }
}

void Agones::note_idleness(const Levels& levels) {
  const Instant now = Instant::clock::now();
  if (!allocated_ || levels.rooms > 0) busy_at_ = now;
  const double timeout = settings_->agones.idle_timeout;
  if (timeout > 0 && to_seconds(now - busy_at_) > timeout) finished_ = true;
}

void Agones::watch(const std::stop_token& stop) {
  do {
    stream_.follow("/watch/gameserver", stop, [this](std::string_view line) {
      if (const auto update = formats::parse_object(line))
        take_record(member_at(*update, {"result"}));
    });
  } while (pause(stop, kWatchRetry));
}

void Agones::take_record(const nlohmann::json& record) {
  if (!is_allocated(record)) return;
  outdated_ = text_at(record, {"object_meta", "labels", kOutdatedLabel}) == "true";
  const nlohmann::json& annotations = member_at(record, {"object_meta", "annotations"});
  // The record comes again whenever anything in it changes, and a closed room must stay closed.
  const std::string allocation = text_at(annotations, {kAllocationAnnotation});
  if (last_allocation_ == allocation) return;
  last_allocation_ = allocation;

  // An allocation that names no room leaves the last one's name in the record.
  std::string name = text_at(annotations, {kRoomAnnotation});
  if (std::exchange(last_room_, name) == name) name.clear();
  log_->info("allocated by Agones", {{"room", name}});
  if (!name.empty()) {
    if (const auto opened = rooms_->open(name, settings_->of_room(name)); !opened) {
      log_->write(LogLevel::kError, "cannot open the allocated room",
                  {{"room", name}, {"reason", opened.error().message}});
    }
  }
  allocated_ = true;
  recount_ = true;
}

}  // namespace posewire::daemon
