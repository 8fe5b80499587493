// Listening on TCP, for the HTTP and WebSocket servers.
#pragma once

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>

#include "common/net/socket/address.h"

namespace posewire::daemon {

inline net::Address address_of(const boost::asio::ip::tcp::endpoint& endpoint) {
  const boost::asio::ip::address host = endpoint.address();
  return host.is_v6() ? net::Address::ipv6(host.to_v6().to_bytes(), endpoint.port())
                      : net::Address::ipv4(host.to_v4().to_bytes(), endpoint.port());
}

// Gives the address that it took, and throws as Asio does.
net::Address listen_on(const net::Address& local, auto& acceptor) {
  namespace ip = boost::asio::ip;
  const ip::tcp::endpoint endpoint(ip::make_address(local.host_text()), local.port());
  acceptor.open(endpoint.protocol());
  if (local.is_ipv6()) acceptor.set_option(ip::v6_only(false));
  // Lets a restart take the port back at once, but not a second server share it.
  acceptor.set_option(ip::tcp::acceptor::reuse_address(true));
  acceptor.bind(endpoint);
  acceptor.listen();
  return address_of(acceptor.local_endpoint());
}

}  // namespace posewire::daemon
