#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <vector>

#include "common/net/socket/udp_socket.h"
#include "server/daemon/rooms/connection.h"
#include "server/daemon/rooms/rooms.h"
#include "server/daemon/websocket/websocket_server.h"

namespace posewire::daemon {

// The UDP socket and its thread. It runs handshakes, hands new connections to their rooms, and
// passes each datagram to its connection. Rooms send from their own threads. Datagrams from
// WebSockets take the same path, so a token, a limit or a count covers both.
class Listener final : private net::DatagramSink, private WebSocketServer::Handler {
 public:
  struct Setup {
    net::UdpSocket socket;
    Key key{};
    std::size_t max_connections = 0;
    std::unique_ptr<WebSocketServer> websockets;  // May be null.
  };

  // The rooms must have closed before it is destroyed. No token is good until advertise().
  Listener(Setup setup, Rooms& rooms, Log& log, Metrics& metrics);
  ~Listener() override;

  net::Address bound() const { return socket_.local_address(); }
  WebSocketServer* websockets() const { return websockets_.get(); }

  // The addresses that tokens may name. Thread-safe.
  void advertise(std::vector<net::Address> addresses);
  std::vector<net::Address> advertised() const;

 private:
  void send(const net::Address& to, ByteView datagram) override;
  void send_bursts(std::span<const net::Burst* const> bursts) override;
  bool is_thread_safe() const override { return true; }
  bool receive(const net::Address& from, ByteView datagram) override;
  void left(const net::Address& peer) override;
  void refused(const net::Address& peer, std::string_view reason) override;
  void dropped(std::size_t datagrams) override;

  void run(const std::stop_token& stop);
  void hang_up(const net::Address& peer);
  void take_probe(const net::RouteId& route, const net::Address& from, ByteView datagram,
                  Instant now);
  void shake_hands(const net::Address& from, ByteView datagram, Instant now);
  void sweep(Instant now);
  void publish_rejects();

  net::UdpSocket socket_;
  std::unique_ptr<WebSocketServer> websockets_;
  Rooms* rooms_;
  Log* log_;
  Metrics* metrics_;

  mutable std::mutex addresses_mutex_;
  std::vector<net::Address> addresses_;
  std::atomic<bool> addresses_changed_ = false;

  std::mutex routes_mutex_;  // Of all that follows, which the WebSockets' thread shares.
  net::Gate gate_;
  std::unordered_map<net::Address, std::shared_ptr<Connection>> routes_;
  std::map<net::RouteId, Connection*> by_route_;
  net::RejectCounts session_rejects_;
  net::RejectCounts published_rejects_;

  std::jthread thread_;
};

// Where a socket bound to `local` can be reached: there, or for a wildcard at each of this host's
// addresses, loopback last.
std::vector<net::Address> reachable_addresses(const net::Address& local);

}  // namespace posewire::daemon
