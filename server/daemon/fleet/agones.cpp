#include "server/daemon/fleet/agones.h"

#include <algorithm>

#include "common/base/error.h"
#include "common/base/text.h"

namespace posewire::daemon {
namespace {

constexpr const char* kSidecarHost = "localhost";
constexpr std::string_view kPortName = "posewire";
constexpr std::string_view kRoomAnnotation = "posewire/room";
constexpr std::string_view kAllocationAnnotation = "agones.dev/last-allocated";

constexpr Duration kCallTimeout = std::chrono::seconds(1);
constexpr Duration kLongestQuietWatch = std::chrono::minutes(10);
constexpr Duration kWatchRetry = std::chrono::milliseconds(250);

bool is_allocated(const Node& record) {
  return record["status"]["state"].text == "Allocated";
}

// The sidecar gives an undeclared counter a plain 500, which only its text tells apart.
Error to_error(const HttpResponse& response) {
  const bool absent =
      response.status == 404 || response.body.find("not found") != std::string::npos;
  return make_error(absent ? ErrorCode::kNotFound : ErrorCode::kUnavailable, "status {}: {}",
                    response.status, quote(response.body));
}

Result<net::Address> public_address(const Node& status) {
  const std::vector<Node>& ports = status["ports"].items;
  const std::string& host = status["address"].text;
  if (host.empty() || ports.empty()) return invalid("the record has no address and port yet");
  const auto named =
      std::ranges::find_if(ports, [](const Node& port) { return port["name"].text == kPortName; });
  const double port = (named != ports.end() ? *named : ports.front())["port"].number;
  const bool is_ipv6 = host.find(':') != std::string::npos;
  return net::resolve(fmt::format("{}:{}", is_ipv6 ? "[" + host + "]" : host, port));
}

}  // namespace

Agones::Agones(const Settings& settings, Rooms& rooms, Listener& listener, Log& log,
               Metrics& metrics)
    : settings_(&settings),
      rooms_(&rooms),
      listener_(&listener),
      log_(&log),
      metrics_(&metrics),
      calls_(kSidecarHost, *settings.agones.port, kCallTimeout),
      busy_at_(Instant::clock::now()),
      stream_(kSidecarHost, *settings.agones.port, kLongestQuietWatch),
      reporter_([this](const std::stop_token& stop) { report(stop); }),
      watcher_([this](const std::stop_token& stop) { watch(stop); }) {}

Agones::~Agones() {
  reporter_.request_stop();
  watcher_.request_stop();
  // Repeated, because the watcher may be just about to connect.
  while (watching_) {
    stream_.interrupt();
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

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
    const Levels levels = rooms_->levels();
    // The sidecar may start after this process, so everything is tried again in the next round.
    if (levels.stalled_rooms > 0 || !call("POST", "/health")) continue;
    // A draining server shows no free places, so that no allocation picks it.
    set_counter("rooms", levels.rooms, levels.ready ? settings_->max_rooms : levels.rooms);
    set_counter("players", levels.viewers, settings_->max_connections);
    if (!announced && levels.ready) announced = announce();
    note_idleness(levels);
  } while (pause(stop, from_seconds(settings_->agones.health_interval)));
  if (call("POST", "/shutdown")) log_->info("told Agones of the shutdown");
}

Status Agones::advertise(const Node& status) {
  if (!settings_->advertise.empty()) return {};
  const Result<net::Address> address = public_address(status);
  if (!address) return address.error();
  listener_->advertise({*address});
  return {};
}

bool Agones::announce() {
  const Result<std::string> text = call("GET", "/gameserver", "");
  if (!text) return false;
  const Result<Node> record = parse_json(*text);
  if (const Status known = record ? advertise((*record)["status"]) : record.error(); !known) {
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
    stream_.follow("/watch/gameserver", [&](std::string_view line) {
      if (const Result<Node> update = parse_json(line)) take_record((*update)["result"]);
      return !stop.stop_requested();
    });
  } while (pause(stop, kWatchRetry));
  watching_ = false;
}

void Agones::take_record(const Node& record) {
  if (!is_allocated(record)) return;
  const Node& annotations = record["object_meta"]["annotations"];
  // The record comes again whenever anything in it changes, and a closed room must stay closed.
  const std::string& allocation = annotations[kAllocationAnnotation].text;
  if (last_allocation_ == allocation) return;
  last_allocation_ = allocation;

  const std::string& name = annotations[kRoomAnnotation].text;
  log_->info("allocated by Agones", {{"room", name}});
  if (!name.empty()) {
    if (const auto opened = rooms_->open(name, settings_->of_room(name)); !opened) {
      log_->write(LogLevel::kError, "cannot open the allocated room",
                  {{"room", name}, {"reason", opened.error().message}});
    }
  }
  allocated_ = true;
}

}  // namespace posewire::daemon
