#pragma once

#include <posewire/client.h>

#include <memory>
#include <optional>

#include "common/net/socket/udp_socket.h"

namespace posewire::sdk {

// Where a client's datagrams go and come from: a socket of its own, or the game's transport.
class Transport : public net::DatagramSink {
 public:
  static Result<std::unique_ptr<Transport>> open(std::span<const net::Address> servers,
                                                 const ClientOptions& options);

  // The next datagram waiting, valid until the next call.
  virtual std::optional<net::UdpSocket::Datagram> receive() = 0;
  // Takes a datagram that the game's transport brought.
  virtual void deliver(ByteView /*datagram*/) {}

 private:
  // In socket_transport.cpp, or in no_sockets.cpp where POSEWIRE_SOCKETS is off.
  static Result<std::unique_ptr<Transport>> open_sockets(std::span<const net::Address> servers);
};

}  // namespace posewire::sdk
