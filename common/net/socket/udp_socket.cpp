#include "common/net/socket/udp_socket.h"

#include <algorithm>
#include <asio/io_context.hpp>
#include <asio/ip/udp.hpp>
#include <asio/ip/v6_only.hpp>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/net/socket/burst.h"
#ifdef __linux__
#include "common/net/socket/linux_udp.h"
#endif

namespace posewire::net {
namespace {

using asio::ip::udp;

Address address_of(const udp::endpoint& endpoint) {
  const asio::ip::address host = endpoint.address();
  return host.is_v6() ? Address::ipv6(host.to_v6().to_bytes(), endpoint.port())
                      : Address::ipv4(host.to_v4().to_bytes(), endpoint.port());
}

udp::endpoint endpoint_of(const Address& address, bool for_ipv6_socket) {
  if (address.is_ipv6()) {
    asio::ip::address_v6::bytes_type host{};
    std::ranges::copy(address.host(), host.begin());
    return {asio::ip::address_v6(host), address.port()};
  }
  const ByteView bytes = address.host();
  const asio::ip::address_v4 host({bytes[0], bytes[1], bytes[2], bytes[3]});
  if (!for_ipv6_socket) return {host, address.port()};
  return {asio::ip::make_address_v6(asio::ip::v4_mapped, host), address.port()};
}

Error unavailable(std::string_view action, const std::error_code& error) {
  return make_error(ErrorCode::kUnavailable, "cannot {}: {}", action, error.message());
}

// Options that a socket can do without.
template <typename Option>
void prefer(udp::socket& socket, const Option& option) {
  asio::error_code ignored;
  socket.set_option(option, ignored);  // NOLINT(bugprone-unused-return-value): see above.
}

}  // namespace

struct UdpSocket::Impl {
  asio::io_context context{1};
  udp::socket socket{context};
  Address local;
#ifdef __linux__
  std::optional<LinuxUdp> native;
#else
  std::array<std::uint8_t, kMaxDatagramBytes + 1> buffer{};
#endif
};

Result<Address> resolve(std::string_view host_and_port) {
  const auto parts = split_host_and_port(host_and_port);
  if (!parts) return parts.error();
  auto literal = Address::parse(host_and_port);
  const bool is_name = !host_and_port.starts_with('[') &&
                       parts->host.find_first_not_of("0123456789.") != std::string_view::npos &&
                       parts->host.find('\0') == std::string_view::npos;
  if (!is_name) return literal;
  try {
    asio::io_context context(1);
    std::optional<Address> best;
    for (const auto& entry : udp::resolver(context).resolve(parts->host, "0", {})) {
      const Address found = address_of(entry.endpoint()).with_port(parts->port);
      if (!best || (best->is_ipv6() && !found.is_ipv6())) best = found;
    }
    if (best) return *best;
    return make_error(ErrorCode::kUnavailable, "the host {} has no address", quote(parts->host));
  } catch (const std::system_error& failure) {
    return unavailable("find the host " + quote(parts->host), failure.code());
  }
}

Result<UdpSocket> UdpSocket::bind(const Address& local, int buffer_bytes) {
  try {
    auto impl = std::make_unique<Impl>();
    const udp::endpoint endpoint = endpoint_of(local, local.is_ipv6());
    udp::socket& socket = impl->socket;
    socket.open(endpoint.protocol());
    socket.non_blocking(true);
    if (local.is_ipv6()) prefer(socket, asio::ip::v6_only(false));
    prefer(socket, udp::socket::receive_buffer_size(buffer_bytes));
    prefer(socket, udp::socket::send_buffer_size(buffer_bytes));
    socket.bind(endpoint);
    impl->local = address_of(socket.local_endpoint());
#ifdef __linux__
    impl->native.emplace(socket.native_handle(), impl->local);
#endif
    return UdpSocket(std::move(impl));
  } catch (const std::system_error& failure) {
    return unavailable("open a UDP socket on " + local.to_string(), failure.code());
  }
}

Result<UdpSocket> UdpSocket::open_for(const Address& peer) {
  const bool loopback = peer.is_loopback();
  if (peer.is_ipv6()) return bind(loopback ? peer.with_port(0) : Address::ipv6({}, 0));
  return bind(loopback ? Address::ipv4({127, 0, 0, 1}, 0) : Address());
}

UdpSocket::UdpSocket(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
UdpSocket::UdpSocket(UdpSocket&&) noexcept = default;
UdpSocket& UdpSocket::operator=(UdpSocket&&) noexcept = default;
UdpSocket::~UdpSocket() = default;

#ifdef __linux__

bool UdpSocket::send_to(const Address& to, ByteView datagram) {
  return impl_->native->send(to, datagram);
}

UdpSocket::Sent UdpSocket::send_to_each(std::span<const Burst* const> bursts) {
  return impl_->native->send(bursts);
}

std::optional<UdpSocket::Datagram> UdpSocket::receive() {
  return impl_->native->receive();
}

#else

bool UdpSocket::send_to(const Address& to, ByteView datagram) {
  asio::error_code error;
  impl_->socket.send_to(asio::buffer(datagram.data(), datagram.size()),
                        endpoint_of(to, impl_->local.is_ipv6()), 0, error);
  return !error;
}

UdpSocket::Sent UdpSocket::send_to_each(std::span<const Burst* const> bursts) {
  Sent sent;
  for (const Burst* burst : bursts) {
    for (std::size_t index = 0; index < burst->count(); ++index)
      sent.add(burst->at(index), send_to(burst->peer(), burst->at(index)));
  }
  return sent;
}

std::optional<UdpSocket::Datagram> UdpSocket::receive() {
  while (true) {
    udp::endpoint from;
    asio::error_code error;
    const std::size_t size =
        impl_->socket.receive_from(asio::buffer(impl_->buffer), from, 0, error);
    if (!error) return Datagram{address_of(from), ByteView(impl_->buffer).first(size)};
    // Windows reports an oversized datagram, or an earlier one that bounced, in a datagram's place.
    if (error != asio::error::message_size && error != asio::error::connection_refused &&
        error != asio::error::connection_reset) {
      return std::nullopt;
    }
  }
}

#endif

bool UdpSocket::wait_readable(Duration timeout) {
#ifdef __linux__
  if (impl_->native->has_received()) return true;
#endif
  bool readable = false;
  impl_->socket.async_wait(udp::socket::wait_read,
                           [&](const asio::error_code& error) { readable = !error; });
  impl_->context.restart();
  if (impl_->context.poll() == 0 && impl_->context.run_for(timeout) == 0) {
    impl_->socket.cancel();
    impl_->context.run();
  }
  return readable;
}

Address UdpSocket::local_address() const {
  return impl_->local;
}

}  // namespace posewire::net
