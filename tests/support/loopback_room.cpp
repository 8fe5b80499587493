#include "tests/support/loopback_room.h"

#include <ctime>

#include <utility>

#include "tests/support/allocations.h"
#include "tests/support/require.h"

namespace posewire::test {
namespace {

// So few acknowledgements fit any system's receive buffer.
constexpr std::size_t kListenersPerRead = 32;

class PosewireServer final : public ServerUnderLoad {
 public:
  PosewireServer(host::SecureHost::Setup setup, net::DatagramSink& sink)
      : host_(std::move(setup), sink) {}

  room::Room& room() override { return host_.host().room(); }
  std::size_t relevant_characters() const override {
    std::size_t sum = 0;
    host_.host().for_each_viewer(
        [&](const auto& viewer) { sum += viewer.interest().subscriptions().size(); });
    return sum;
  }
  void receive(const net::Address& from, ByteView datagram, Instant now) override {
    host_.receive(from, datagram, now, net::unix_now());
  }
  void tick(Instant now) override { host_.tick(now, net::unix_now()); }

 private:
  host::SecureHost host_;
};

}  // namespace

double cpu_seconds() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

std::unique_ptr<ServerUnderLoad> posewire_server(host::SecureHost::Setup setup,
                                                 net::DatagramSink& sink) {
  return std::make_unique<PosewireServer>(std::move(setup), sink);
}

LoopbackRoom::LoopbackRoom(RoomOptions options, const MakeServer& make_server)
    : socket_(require(net::UdpSocket::bind(net::Address::ipv4({127, 0, 0, 1}, 0)))),
      server_(make_server({.host = {std::move(options)},
                           .room = "loaded",
                           .key = key_,
                           .addresses = {socket_.local_address()},
                           .started = net::unix_now() - std::chrono::seconds(1)},
                          socket_)) {}

void LoopbackRoom::join(const std::string& name, Mode mode, double tolerance, Duration round_trip,
                        double motion_tolerance) {
  const Token token = require(issue_token(key_, {.server = socket_.local_address().to_string(),
                                                 .room = "loaded",
                                                 .name = name,
                                                 .lifetime = 3600}));
  const Duration lag = round_trip - TickRate::kSlack;
  listeners_.push_back(require(bots::Listener::connect(
      token, {mode, tolerance, room().options().max_viewer_budget, motion_tolerance}, lag)));
}

void LoopbackRoom::dismiss(std::size_t count) {
  for (; count > 0; --count) {
    listeners_.at(listeners_.size() - ++dismissed_).close();
    while (const auto datagram = socket_.receive())
      server_->receive(datagram->from, datagram->bytes, Instant(room().time().time_since_epoch()));
  }
}

bots::Listener::Traffic LoopbackRoom::traffic() const {
  bots::Listener::Traffic sum;
  for (const bots::Listener& listener : listeners_) {
    sum.bytes += listener.traffic().bytes;
    sum.frames += listener.traffic().frames;
    sum.frame_bytes += listener.traffic().frame_bytes;
  }
  return sum;
}

LoopbackRoom::Costs LoopbackRoom::run(int ticks) {
  Costs costs;
  const auto as_server = [&costs](const auto& work) {
    const std::size_t allocated = bytes_allocated();
    const double started = cpu_seconds();
    const Instant began = Instant::clock::now();
    work();
    costs.wall_seconds += to_seconds(Instant::clock::now() - began);
    costs.cpu_seconds += cpu_seconds() - started;
    costs.bytes_allocated += bytes_allocated() - allocated;
  };
  const bots::Listener::Traffic before = traffic();
  for (int tick = 0; tick < ticks; ++tick) {
    const Instant now(room().time().time_since_epoch());
    for (std::size_t index = 0; index < listeners_.size(); ++index) {
      listeners_[index].update(now);
      if ((index + 1) % kListenersPerRead != 0 && index + 1 != listeners_.size()) continue;
      as_server([&] {
        while (const auto datagram = socket_.receive())
          server_->receive(datagram->from, datagram->bytes, now);
      });
    }
    const std::span<const Command> due = commands ? commands(room().time()) : std::span<Command>();
    as_server([&] {
      for (const Command& command : due) require(room().apply(command));
      server_->tick(now);
    });
  }
  const bots::Listener::Traffic after = traffic();
  costs.received = {after.bytes - before.bytes, after.frames - before.frames,
                    after.frame_bytes - before.frame_bytes};
  return costs;
}

}  // namespace posewire::test
