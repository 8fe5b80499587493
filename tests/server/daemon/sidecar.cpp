#include "tests/server/daemon/sidecar.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <nlohmann/json.hpp>
#include <thread>

#include "server/content/formats/strict_json.h"
#include "server/support/http/beast.h"

namespace posewire::daemon {
namespace {

std::string record_of(const Sidecar::State& state) {
  return fmt::format(
      R"({{"object_meta":{{"name":"s","generation":"1","annotations":{},"labels":{}}},)"
      R"("status":{{"state":"{}","address":"{}","addresses":{},"players":null,"ports":)"
      R"([{{"name":"other","port":0}},{{"name":"posewire","port":{}}}]}}}})",
      nlohmann::json(state.annotations).dump(), nlohmann::json(state.labels).dump(), state.state,
      state.public_port != 0 ? state.address : "", state.addresses, state.public_port);
}

// 64-bit integers are JSON strings.
bool is_int64(const nlohmann::json& value) {
  const std::string text = value.is_string() ? value.get<std::string>() : "";
  return !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
}

}  // namespace

class Sidecar::Impl {
 public:
  Impl() { accept(); }
  ~Impl() {
    stopping_ = true;
    threads_.stop();
    threads_.join();
  }

  std::uint16_t port() const { return port_; }

  void change(const std::function<void(State&)>& edit) {
    const std::scoped_lock lock(mutex_);
    edit(state_);
  }

 private:
  using Request = http::request<http::string_body>;
  using Response = http::response<http::string_body>;

  void accept() {
    acceptor_.async_accept([this](beast::error_code error, tcp::socket socket) {
      accept();
      if (!error) serve(socket);
    });
  }

  void serve(tcp::socket& socket) {
    beast::flat_buffer buffer;
    Request request;
    beast::error_code gone;
    http::read(socket, buffer, request, gone);
    if (gone) return;
    Response response = answer(request);
    if (response.chunked()) return watch(socket, response);
    response.prepare_payload();
    http::write(socket, response, gone);
  }

  Response answer(const Request& request) {
    const std::scoped_lock lock(mutex_);
    const std::string route =
        std::string(request.method_string()) + " " + std::string(request.target());
    ++state_.calls[route];
    Response response;
    if (!state_.started) {
      response.result(503);
    } else if (route == "GET /watch/gameserver") {
      response.chunked(true);
    } else if (route == "GET /gameserver") {
      response.body() = record_of(state_);
    } else {
      const Result<nlohmann::json> body = formats::parse_object(request.body());
      const bool is_json = body && request[http::field::content_type] == "application/json";
      const int status = is_json ? apply(route, *body) : 400;
      if (status == 400) state_.faults.push_back(route + " " + request.body());
      response.result(static_cast<unsigned>(status));
      response.body() = status == 500 ? R"({"code":2,"message":"counter not found"})" : "{}";
    }
    return response;
  }

  int apply(const std::string& route, const nlohmann::json& body) {
    constexpr std::string_view kCounter = "PATCH /v1beta1/counters/";
    if (route.starts_with(kCounter)) return set_counter(route.substr(kCounter.size()), body);
    if (!body.empty() || state_.state == "Shutdown") return 400;
    if (route == "POST /ready" && state_.state == "Scheduled") {
      state_.state = "Ready";
    } else if (route == "POST /shutdown") {
      state_.state = "Shutdown";
    } else if (route != "POST /health") {
      return 400;
    }
    return 200;
  }

  int set_counter(const std::string& name, const nlohmann::json& body) {
    const auto found = state_.counters.find(name);
    if (found == state_.counters.end()) return 500;
    Counter counter = found->second;
    for (const auto& [key, field] : body.items()) {
      if (!is_int64(field) || (key != "count" && key != "capacity")) return 400;
      (key == "count" ? counter.count : counter.capacity) = std::stoll(field.get<std::string>());
    }
    if (counter.count > counter.capacity) return 400;
    found->second = counter;
    return 200;
  }

  // Repeats the record whether or not it has changed, in pieces that end anywhere in a line.
  void watch(tcp::socket& socket, Response& response) {
    beast::error_code gone;
    http::response_serializer<http::string_body> head(response);
    http::write_header(socket, head, gone);
    while (!gone && !stopping_) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      std::string line;
      change([&](const State& state) { line = R"({"result":)" + record_of(state) + "}\n"; });
      for (const std::string& piece : {line.substr(0, 30), line.substr(30)}) {
        asio::write(socket, http::make_chunk(asio::buffer(piece)), gone);
      }
    }
  }

  std::mutex mutex_;
  State state_;
  std::atomic<bool> stopping_ = false;
  asio::thread_pool threads_{4};
  tcp::acceptor acceptor_{threads_, {asio::ip::address_v4::loopback(), 0}};
  std::uint16_t port_ = acceptor_.local_endpoint().port();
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
    if (!room.empty()) state.annotations["posewire/room"] = room;

    state.annotations["agones.dev/last-allocated"] += "later";
  });
}

}  // namespace posewire::daemon
