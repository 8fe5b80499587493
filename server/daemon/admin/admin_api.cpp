#include "server/daemon/admin/admin_api.h"

#include <algorithm>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"
#include "server/content/formats/strict_json.h"
#include "server/content/json/batch_json.h"
#include "server/content/json/dump.h"
#include "server/daemon/admin/answers.h"
#include "server/daemon/admin/room_queries.h"

namespace posewire::daemon {
namespace {

using json::Json;

constexpr std::size_t kSmallBody = 65536;
// A short value takes far more memory than it takes bytes, so a batch's values are limited too.
constexpr std::ptrdiff_t kMostValues = 1 << 23;
// The other connections are left for probes and metrics.
constexpr std::size_t kMostCalls = HttpServer::kMostConnections / 2;

// No body at all stands for {}.
Result<nlohmann::json> read_object(const HttpRequest& request) {
  const Result<std::string> body = request.read_body(kSmallBody);
  if (!body) return body.error();
  return formats::parse_object(body->empty() ? "{}" : *body);
}

Status check_postable(std::string_view body, std::size_t most_bytes) {
  if (body.size() <= most_bytes && std::ranges::count(body, ',') < kMostValues) return {};
  return make_error(ErrorCode::kLimit, "the body is over the limit of {} bytes or {} values",
                    most_bytes, kMostValues);
}

Result<Batch> read_batch(const HttpRequest& request, std::size_t most_bytes) {
  const Result<std::string> body = request.read_body(most_bytes);
  if (!body) return body.error();
  if (const Status small = check_postable(*body, most_bytes); !small) return small.error();
  Result<Batch> batch = json::parse_batch(bytes_of(*body));
  if (!batch) return invalid("{}", batch.error().message);
  return batch;
}

Json describe(const RoomThread& room) {
  const RoomSummary summary = room.summary();
  return {{"name", room.name()},
          {"tick", summary.tick},
          {"viewers", summary.viewers},
          {"characters", summary.characters},
          {"settings", to_json(room.settings())}};
}

Json describe(const RoomRecording::Report& report) {
  Json object{{"recording", report.progress.recording}};
  if (!report.file.empty()) {
    object["file"] = report.file;
    object["bytes"] = report.progress.bytes;
  }
  if (report.progress.failure) object["error"] = report.progress.failure->message;
  return object;
}

Json describe(const Outcome& outcome) {
  Json object;
  object["ok"] = !outcome.refusal;
  if (const auto& refusal = outcome.refusal) {
    object["code"] = name_of(refusal->code);
    object["reason"] = refusal->message;
  }
  if (!outcome.warning.empty()) object["warning"] = outcome.warning;
  if (const auto& hit = outcome.hit) {
    object["hit"] = {
        {"character", hit->character}, {"joint", hit->joint}, {"distance", hit->distance}};
  }
  for (const auto& [character, joint, time, at] : outcome.strikes) {
    object["hits"].push_back({{"character", character},
                              {"joint", joint},
                              {"time", time},
                              {"position", {at.x, at.y, at.z}}});
  }
  return object;
}

Json describe(const BatchResult& result) {
  Json outcomes = Json::array();
  std::uint64_t refused = 0;
  for (const Outcome& outcome : result.outcomes) {
    outcomes.push_back(describe(outcome));
    if (outcome.refusal) ++refused;
  }
  return {{"tick", result.tick}, {"refused", refused}, {"outcomes", std::move(outcomes)}};
}

// Counts a call for as long as it lasts.
class CallCount {
 public:
  explicit CallCount(std::atomic<std::size_t>& calls) : calls_(&calls), place_(++calls) {}
  CallCount(const CallCount&) = delete;
  CallCount& operator=(const CallCount&) = delete;
  ~CallCount() { --*calls_; }

  std::size_t place() const { return place_; }

 private:
  std::atomic<std::size_t>* calls_;
  std::size_t place_;
};

}  // namespace

HttpResponse AdminApi::handle(const HttpRequest& request) {
  HttpResponse response = route(request);
  response.headers["Cache-Control"] = "no-store";
  response.headers["X-Content-Type-Options"] = "nosniff";
  setup_.metrics->add_http_response(response.status);
  return response;
}

HttpResponse AdminApi::route(const HttpRequest& request) {
  const Result<std::vector<std::string>>& path = request.path;
  if (!path) return refuse(path.error());
  const std::string& first = path->front();
  if (first == "v1") return guard(request, std::span(*path).subspan(1));
  if (path->size() > 1 || (first != "healthz" && first != "readyz" && first != "metrics")) {
    return no_route(request);
  }
  return is_get(request) ? probe(first) : wrong_method("GET");
}

Status AdminApi::check_ready() const {
  if (!setup_.rooms->is_ready())
    return Error{ErrorCode::kUnavailable, "the server is shutting down"};
  if (!setup_.listener->advertised().empty()) return {};
  return Error{ErrorCode::kUnavailable, "the server does not know its address yet"};
}

HttpResponse AdminApi::probe(std::string_view name) const {
  Levels levels = setup_.rooms->levels();
  Status status = check_ready();
  levels.ready = static_cast<bool>(status);
  if (name == "metrics") {
    return {200, setup_.metrics->render(levels), "text/plain; version=0.0.4; charset=utf-8"};
  }
  if (name == "healthz") {
    status = levels.stalled_rooms == 0
                 ? Status()
                 : Error{ErrorCode::kUnavailable, "a room's ticks have stopped"};
  } else if (status && levels.lagging_rooms > 0) {
    status = Error{ErrorCode::kUnavailable, "a room cannot keep up with its tick rate"};
  }
  return {status ? 200 : 503, (status ? "ok" : status.error().message) + "\n", "text/plain"};
}

HttpResponse AdminApi::guard(const HttpRequest& request, std::span<const std::string> path) {
  if (!setup_.secret || !setup_.secret->accepts(request.authorization)) {
    setup_.log->limited(LogLevel::kWarning, "admin request without the secret",
                        {{"address", request.peer.to_string()}});
    HttpResponse response =
        refuse(401, {ErrorCode::kForbidden,
                     setup_.secret ? "send the admin secret as 'Authorization: Bearer SECRET'"
                                   : "/v1 is off, because the server has no admin secret"});
    response.headers["WWW-Authenticate"] = "Bearer";
    return response;
  }
  const CallCount call(calls_under_way_);
  if (call.place() <= kMostCalls) return route_v1(request, path);
  return refuse(429, make_error(ErrorCode::kRateLimited, "over the limit of {} requests at once",
                                kMostCalls));
}

HttpResponse AdminApi::route_v1(const HttpRequest& request,
                                std::span<const std::string> path) const {
  const bool is_character = path.size() == 4 && path[2] == "characters";
  if (path.empty() || path.size() > (is_character ? 4 : 3) || path[0] != "rooms")
    return no_route(request);
  if (path.size() == 1) return is_get(request) ? list_rooms() : wrong_method("GET");
  if (path.size() == 2 && request.method == "PUT") return open_room(request, path[1]);
  return route_room(request, path[1], path.subspan(2));
}

HttpResponse AdminApi::route_room(const HttpRequest& request, const std::string& name,
                                  std::span<const std::string> rest) const {
  const Rooms::Handle room = setup_.rooms->find(name);
  if (!room) return refuse(make_error(ErrorCode::kNotFound, "unknown room {}", quote(name)));
  const std::string_view part = rest.empty() ? std::string_view() : rest.front();
  if (rest.size() == 2 || part == "viewers" || part == "events") {
    if (!is_get(request)) return wrong_method("GET");
    if (part == "viewers") return queries_.viewers(*room);
    return part == "events" ? queries_.events(*room) : queries_.snapshot(*room, rest[1], request);
  }
  const bool is_post = request.method == "POST";
  if (part == "commands") return is_post ? run_commands(request, *room) : wrong_method("POST");
  if (part == "tokens") return is_post ? make_token(request, *room) : wrong_method("POST");
  if (part == "state") return is_get(request) ? save_room(*room) : wrong_method("GET");
  if (part == "recording") return route_recording(request, room->recording());
  if (!part.empty()) return no_route(request);
  if (request.method == "DELETE") {
    room->close({ErrorCode::kUnavailable, "the room was closed"});
  } else if (!is_get(request)) {
    return wrong_method("GET, PUT, DELETE");
  }
  return answer(describe(*room));
}

HttpResponse AdminApi::list_rooms() const {
  Json rooms = Json::array();
  for (const Rooms::Handle& room : setup_.rooms->list()) rooms.push_back(describe(*room));
  return answer({{"rooms", std::move(rooms)}});
}

HttpResponse AdminApi::open_room(const HttpRequest& request, const std::string& name) const {
  const Result<nlohmann::json> body = read_object(request);
  if (!body) return refuse_body(body.error());
  RoomSettings settings = setup_.settings->of_room(name);
  Status status;
  read_room({*body, status}, settings);
  if (!status) return refuse(status.error());

  const Result<Rooms::Opened> opened = setup_.rooms->open(name, settings);
  if (!opened) return refuse(opened.error());
  if (!body->empty() && to_json(opened->room->settings()) != to_json(settings)) {
    return refuse(
        make_error(ErrorCode::kConflict, "room {} is open with other settings", quote(name)));
  }
  return answer(describe(*opened->room), opened->is_new ? 201 : 200);
}

HttpResponse AdminApi::run_commands(const HttpRequest& request, RoomThread& room) const {
  Result<Batch> batch = read_batch(request, setup_.settings->admin_max_body);
  if (!batch) return refuse_body(batch.error());
  const auto result = await(room.submit(*std::move(batch)), setup_.settings->admin_timeout);
  if (!result) return refuse(result.error());
  if (!*result) return answer({{"pending", true}}, 202);
  return answer(describe(**result));
}

HttpResponse AdminApi::save_room(RoomThread& room) const {
  auto saved = await(room.save(), setup_.settings->admin_timeout);
  if (!saved) return refuse(saved.error());
  if (!*saved) return refuse({ErrorCode::kUnavailable, "the room did not answer in time"});
  Result<std::string> text = json::to_json({.commands = std::move((*saved)->commands)});
  if (!text) return refuse(500, text.error());
  if (const Status small = check_postable(*text, setup_.settings->admin_max_body); !small) {
    setup_.log->limited(LogLevel::kWarning, "a room's state must be posted back in parts",
                        {{"room", room.name()}, {"reason", small.error().message}});
  }
  return {.body = *std::move(text), .headers = {{"Posewire-Tick", std::to_string((*saved)->tick)}}};
}

HttpResponse AdminApi::route_recording(const HttpRequest& request, RoomRecording& recording) const {
  int status = 200;
  if (request.method == "PUT") {
    const Result<nlohmann::json> body = read_object(request);
    if (!body) return refuse_body(body.error());
    Status empty;
    TableReader(*body, empty).finish();
    if (!empty) return refuse(empty.error());
    const Result<bool> started = recording.start();
    if (!started) return refuse(started.error());
    if (*started) status = 201;
  } else if (request.method == "DELETE") {
    if (!recording.stop(from_seconds(setup_.settings->admin_timeout))) status = 202;
  } else if (!is_get(request)) {
    return wrong_method("GET, PUT, DELETE");
  }
  return answer(describe(recording.report()), status);
}

// Of a wildcard's many addresses, the one at which the caller found this host is the best guess,
// unless that is loopback: a backend on the same host asks on behalf of players who are not.
std::vector<net::Address> AdminApi::addresses_for_token(const net::Address& called) const {
  std::vector<net::Address> addresses = setup_.listener->advertised();
  if (setup_.settings->advertise.empty()) {
    if (!addresses.front().is_loopback())
      std::erase_if(addresses, std::mem_fn(&net::Address::is_loopback));
    const auto best = std::ranges::find(addresses, called.with_port(addresses.front().port()));
    if (best != addresses.end()) std::ranges::rotate(addresses.begin(), best, best + 1);
  }
  addresses.resize(std::min(addresses.size(), net::kMostTokenAddresses));
  return addresses;
}

HttpResponse AdminApi::make_token(const HttpRequest& request, const RoomThread& room) const {
  const Result<nlohmann::json> body = read_object(request);
  if (!body) return refuse_body(body.error());
  TokenRequest wanted{.room = room.name()};
  Status status;
  TableReader fields(*body, status);
  fields.read("name", wanted.name);
  fields.choose("role", wanted.role, {"viewer", "owner", "controller"});
  fields.read("lifetime", wanted.lifetime);
  fields.read("timeout", wanted.timeout);
  fields.finish();
  if (status) status = check_ready();
  if (!status) return refuse(status.error());

  for (const net::Address& address : addresses_for_token(request.local)) {
    (wanted.server.empty() ? wanted.server : wanted.other_addresses.emplace_back()) =
        address.to_string();
  }
  const Result<Token> token = issue_token(setup_.key, wanted);
  if (!token) return refuse(token.error());
  return answer({{"token", token_to_text(*token)}, {"server", wanted.server}});
}

}  // namespace posewire::daemon
