#include "client_sdk/platform/transport.h"

#include <array>
#include <utility>
#include <vector>

namespace posewire::sdk {
namespace {

using Datagram = net::UdpSocket::Datagram;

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

  std::optional<Datagram> receive() override {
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

class GameTransport final : public Transport {
 public:
  explicit GameTransport(std::function<void(ByteView)> send) : send_(std::move(send)) {}

  void send(const net::Address& to, ByteView datagram) override {
    server_ = to;
    send_(datagram);
  }

  void deliver(ByteView datagram) override {
    // Like a socket's buffer, the queue drops what does not fit.
    constexpr std::size_t kMostWaiting = 8192;
    if (count_ == kMostWaiting || datagram.size() > net::kMaxDatagramBytes) return;
    if (count_ == waiting_.size()) waiting_.emplace_back().reserve(net::kMaxDatagramBytes);
    waiting_[count_++].assign(datagram.begin(), datagram.end());
  }

  std::optional<Datagram> receive() override {
    if (next_ < count_) return Datagram{server_, waiting_[next_++]};
    next_ = 0;
    count_ = 0;
    return std::nullopt;
  }

 private:
  std::function<void(ByteView)> send_;
  net::Address server_;
  std::vector<Bytes> waiting_;  // From `next_` to `count_`; the rest are kept for reuse.
  std::size_t next_ = 0;
  std::size_t count_ = 0;
};

}  // namespace

Result<std::unique_ptr<Transport>> Transport::open(std::span<const net::Address> servers,
                                                   const ClientOptions& options) {
  if (options.send)
    return std::unique_ptr<Transport>(std::make_unique<GameTransport>(options.send));
  auto sockets = std::make_unique<SocketTransport>();
  Status any = sockets->open_for(servers.front());
  for (const net::Address& server : servers.subspan(1)) {
    if (sockets->open_for(server)) any = {};
  }
  if (!any) return any.error();
  return std::unique_ptr<Transport>(std::move(sockets));
}

}  // namespace posewire::sdk
