#include "tests/server/daemon/sidecar.h"

#include <fmt/core.h>
#include <httplib.h>

#include <algorithm>

#include "server/content/json/json_text.h"
#include "server/daemon/config/document.h"

namespace posewire::daemon {
namespace {

std::string record_of(const Sidecar::State& state) {
  json::JsonObject annotations;
  for (const auto& [key, value] : state.annotations) annotations.text(key, value);
  return fmt::format(
      R"({{"object_meta":{{"name":"s","generation":"1","annotations":{},"labels":{{}}}},)"
      R"("status":{{"state":"{}","address":"{}","players":null,"ports":)"
      R"([{{"name":"other","port":0}},{{"name":"posewire","port":{}}}]}}}})",
      annotations.str(), state.state, state.public_port != 0 ? "127.0.0.1" : "", state.public_port);
}

// 64-bit integers are JSON strings.
bool is_int64(const Node& node) {
  return !node.text.empty() && node.text.find_first_not_of("0123456789") == std::string::npos;
}

}  // namespace

class Sidecar::Impl {
 public:
  Impl() {
    const auto handler = [this](const httplib::Request& request, httplib::Response& response) {
      serve(request, response);
    };
    server_.Get(".*", handler).Post(".*", handler).Put(".*", handler).Patch(".*", handler);
    server_.Delete(".*", handler);
    port_ = static_cast<std::uint16_t>(server_.bind_to_any_port("127.0.0.1"));
    thread_ = std::jthread([this] { server_.listen_after_bind(); });
    while (!server_.is_running()) std::this_thread::yield();
  }
  ~Impl() { server_.stop(); }

  std::uint16_t port() const { return port_; }

  void change(const std::function<void(State&)>& edit) {
    const std::scoped_lock lock(mutex_);
    edit(state_);
  }

 private:
  void serve(const httplib::Request& request, httplib::Response& response) {
    const std::scoped_lock lock(mutex_);
    const std::string route = request.method + " " + request.path;
    ++state_.calls[route];
    response.status = state_.started ? 200 : 503;
    if (!state_.started) return;
    if (route == "GET /watch/gameserver") return watch(response);
    if (route == "GET /gameserver") {
      return response.set_content(record_of(state_), "application/json");
    }
    const Result<Node> body = parse_json(request.body);
    const bool is_json = body && request.get_header_value("Content-Type") == "application/json";
    response.status = is_json ? apply(route, *body) : 400;
    if (response.status == 400) state_.faults.push_back(route + " " + request.body);
    response.set_content(
        response.status == 500 ? R"({"code":2,"message":"counter not found"})" : "{}",
        "application/json");
  }

  int apply(const std::string& route, const Node& body) {
    constexpr std::string_view kCounter = "PATCH /v1beta1/counters/";
    if (route.starts_with(kCounter)) return set_counter(route.substr(kCounter.size()), body);
    if (!body.items.empty() || state_.state == "Shutdown") return 400;
    if (route == "POST /ready" && state_.state == "Scheduled") {
      state_.state = "Ready";
    } else if (route == "POST /shutdown") {
      state_.state = "Shutdown";
    } else if (route != "POST /health") {
      return 400;
    }
    return 200;
  }

  int set_counter(const std::string& name, const Node& body) {
    const auto found = state_.counters.find(name);
    if (found == state_.counters.end()) return 500;
    Counter counter = found->second;
    for (const Node& field : body.items) {
      if (!is_int64(field) || (field.key != "count" && field.key != "capacity")) return 400;
      (field.key == "count" ? counter.count : counter.capacity) = std::stoll(field.text);
    }
    if (counter.count > counter.capacity) return 400;
    found->second = counter;
    return 200;
  }

  // Repeats the record whether or not it has changed, in pieces that end anywhere in a line.
  void watch(httplib::Response& response) {
    response.set_chunked_content_provider(
        "application/json", [this](std::size_t /*offset*/, httplib::DataSink& sink) {
          std::this_thread::sleep_for(std::chrono::milliseconds(20));
          std::string line;
          change([&](const State& state) { line = R"({"result":)" + record_of(state) + "}\n"; });
          return sink.write(line.data(), 30) && sink.write(line.data() + 30, line.size() - 30);
        });
  }

  std::mutex mutex_;
  State state_;
  httplib::Server server_;
  std::uint16_t port_ = 0;
  std::jthread thread_;
};

Sidecar::Sidecar() : impl_(std::make_unique<Impl>()) {}
Sidecar::~Sidecar() = default;

std::uint16_t Sidecar::port() const {
  return impl_->port();
}

Sidecar::State Sidecar::state() const {
  State copy;
  impl_->change([&](const State& state) { copy = state; });
  return copy;
}

void Sidecar::change(const std::function<void(State&)>& edit) {
  impl_->change(edit);
}

void Sidecar::allocate(const std::string& room) {
  change([&](State& state) {
    state.state = "Allocated";
    state.annotations["posewire/room"] = room;
    state.annotations["agones.dev/last-allocated"] += "later";
  });
}

}  // namespace posewire::daemon
