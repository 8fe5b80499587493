// A room and its listeners on real loopback sockets, in virtual time, with the server's own share
// of the work measured apart from theirs.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "server/host/secure_host.h"
#include "tools/bots/listener.h"

namespace posewire::test {

double cpu_seconds();  // That all of the process's threads have used.

// What is being measured: the product's host, or a yardstick with the same shape.
class ServerUnderLoad {
 public:
  virtual ~ServerUnderLoad() = default;
  virtual room::Room& room() = 0;
  virtual std::size_t relevant_characters() const = 0;  // Summed over viewers.
  virtual void receive(const net::Address& from, ByteView datagram, Instant now) = 0;
  virtual void tick(Instant now) = 0;
};

using MakeServer =
    std::function<std::unique_ptr<ServerUnderLoad>(host::SecureHost::Setup, net::DatagramSink&)>;
std::unique_ptr<ServerUnderLoad> posewire_server(host::SecureHost::Setup setup,
                                                 net::DatagramSink& sink);

class LoopbackRoom {
 public:
  // The server's are of applying moves, receiving and ticking, system calls included.
  struct Costs {
    double cpu_seconds = 0;  // Of all its threads.
    double wall_seconds = 0;
    std::size_t bytes_allocated = 0;
    bots::Listener::Traffic received;  // By all listeners.
  };

  explicit LoopbackRoom(RoomOptions options, const MakeServer& make_server = posewire_server);

  room::Room& room() { return server_->room(); }
  const ServerUnderLoad& server() const { return *server_; }

  // Its baselines are as many ticks old as its round trip, rounded up, and one more.
  void join(const std::string& name, Mode mode, double tolerance = 0.001,
            Duration round_trip = std::chrono::milliseconds(100),
            double motion_tolerance = wire::Preferences().motion_tolerance);
  // The newest `count` say goodbye. They keep their memory, so that only the server's is freed.
  void dismiss(std::size_t count);
  void destroy_server() { server_.reset(); }

  // Throws if a command is refused.
  Costs run(int ticks);
  // Gives the commands for a tick. Making them is not counted, and applying them is.
  std::function<std::span<const Command>(RoomTime)> commands;

 private:
  bots::Listener::Traffic traffic() const;

  net::UdpSocket socket_;
  Key key_ = generate_key();
  std::unique_ptr<ServerUnderLoad> server_;
  std::vector<bots::Listener> listeners_;
  std::size_t dismissed_ = 0;
};

}  // namespace posewire::test
