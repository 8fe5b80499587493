#include <array>
#include <utility>

#include "client_sdk/platform/transport.h"

namespace posewire::sdk {
namespace {

// A token's addresses may differ in family, or in being on loopback, and each kind needs its own.
class SocketTransport final : public Transport {
 public:
  Status open_for(const net::Address& server) {
    std::optional<net::UdpSocket>& socket = socket_for(server);
    if (socket) return {};
    Result<net::UdpSocket> opened = net::UdpSocket::open_for(server);
    if (!opened) return opened.error();
    socket = *std::move(opened);
    return {};
  }

  void send(const net::Address& to, ByteView datagram) override {
    if (std::optional<net::UdpSocket>& socket = socket_for(to)) socket->send_to(to, datagram);
  }

  std::optional<net::UdpSocket::Datagram> receive() override {
    for (std::optional<net::UdpSocket>& socket : sockets_) {
      if (auto datagram = socket ? socket->receive() : std::nullopt) return datagram;
    }
    return std::nullopt;
  }

 private:
  std::optional<net::UdpSocket>& socket_for(const net::Address& server) {
    return sockets_[(server.is_ipv6() ? 2 : 0) + (server.is_loopback() ? 1 : 0)];
  }

  std::array<std::optional<net::UdpSocket>, 4> sockets_;
};

}  // namespace

Result<std::unique_ptr<Transport>> Transport::open_sockets(std::span<const net::Address> servers) {
  auto sockets = std::make_unique<SocketTransport>();
  Status any = sockets->open_for(servers.front());
  for (const net::Address& server : servers.subspan(1)) {
    if (sockets->open_for(server)) any = {};
  }
  if (!any) return any.error();
  return std::unique_ptr<Transport>(std::move(sockets));
}

}  // namespace posewire::sdk
