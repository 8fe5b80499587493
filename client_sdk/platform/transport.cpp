#include "client_sdk/platform/transport.h"

#include <utility>
#include <vector>

namespace posewire::sdk {
namespace {

using Datagram = net::UdpSocket::Datagram;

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
  return open_sockets(servers);
}

}  // namespace posewire::sdk
