#include "server/embed/routes.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "common/base/error.h"

namespace posewire::embed {
namespace {

// 100::/64 is IPv6's discard prefix, and leaves exactly room for a peer's id.
constexpr std::array<std::uint8_t, 8> kPeerPrefix{0x01};
constexpr std::uint16_t kDiscardPort = 9;

std::optional<PeerId> peer_at(const net::Address& address) {
  if (!address.is_ipv6() || !std::ranges::equal(address.host().first(8), kPeerPrefix)) {
    return std::nullopt;
  }
  PeerId peer = 0;
  std::memcpy(&peer, &address.host()[8], sizeof peer);
  return peer;
}

}  // namespace

net::Address Routes::address_of(PeerId peer) {
  std::array<std::uint8_t, 16> host{};
  std::ranges::copy(kPeerPrefix, host.begin());
  std::memcpy(&host[8], &peer, sizeof peer);
  return net::Address::ipv6(host, kDiscardPort);
}

Result<Routes> Routes::open(const ServerOptions& options) {
  Routes routes;
  routes.send_to_peer_ = options.send;
  // A token must name some address, even if nothing is ever sent there.
  routes.advertised_ = net::Address::ipv4({127, 0, 0, 1}, kDiscardPort);
  if (!options.listen.empty()) {
    const Result<net::Address> local = net::resolve(options.listen);
    if (!local) return located("listen", local.error());
    Result<net::UdpSocket> socket = net::UdpSocket::bind(*local);
    if (!socket) return located("listen", socket.error());
    routes.advertised_ = socket->local_address();
    routes.socket_ = *std::move(socket);
  }
  if (!options.address.empty()) {
    const Result<net::Address> address = net::Address::parse(options.address);
    if (!address) return located("address", address.error());
    routes.advertised_ = *address;
  }
  if (routes.advertised_.is_wildcard() || routes.advertised_.port() == 0) {
    return invalid("no viewer can connect to {}; set `address` to the one that they should use",
                   routes.advertised_.to_string());
  }
  return routes;
}

void Routes::send(const net::Address& to, ByteView datagram) {
  if (const std::optional<PeerId> peer = peer_at(to)) {
    send_to_peer_(*peer, datagram);
  } else {
    socket_->send_to(to, datagram);
  }
}

void Routes::send_bursts(std::span<const net::Burst* const> bursts) {
  if (has_peers()) return DatagramSink::send_bursts(bursts);
  socket_->send_bursts(bursts);
}

std::optional<net::UdpSocket::Datagram> Routes::receive_from_socket() {
  std::optional<net::UdpSocket::Datagram> datagram = socket_ ? socket_->receive() : std::nullopt;
  // One that claims a peer's address is forged. Emptied, it is dropped as malformed.
  if (datagram && peer_at(datagram->from)) *datagram = {};
  return datagram;
}

}  // namespace posewire::embed
