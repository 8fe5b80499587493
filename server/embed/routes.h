#pragma once

#include <posewire/server.h>

#include <optional>

#include "common/net/socket/udp_socket.h"

namespace posewire::embed {

// The ways in and out of an embedded room: a socket, the game's transport, both or neither. The
// secure layer knows peers by address, so each of the game's gets one that no network routes.
class Routes final : public net::DatagramSink {
 public:
  static Result<Routes> open(const ServerOptions& options);

  static net::Address address_of(PeerId peer);

  bool has_any() const { return socket_ || has_peers(); }
  bool has_peers() const { return static_cast<bool>(send_to_peer_); }
  const net::Address& advertised() const { return advertised_; }

  void send(const net::Address& to, ByteView datagram) override;
  void send_bursts(std::span<const net::Burst* const> bursts) override;
  // The game's transport is called only from the thread that ticks.
  bool is_thread_safe() const override { return !has_peers(); }
  std::optional<net::UdpSocket::Datagram> receive_from_socket();

 private:
  Routes() = default;

  std::optional<net::UdpSocket> socket_;
  decltype(ServerOptions::send) send_to_peer_;
  net::Address advertised_;
};

}  // namespace posewire::embed
