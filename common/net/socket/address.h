#pragma once

#include <posewire/result.h>

#include <array>
#include <compare>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <tuple>

#include "common/base/bytes.h"

namespace posewire::net {

// An IPv4 or IPv6 address with a port. The default is 0.0.0.0:0.
class Address {
 public:
  Address() = default;

  static Address ipv4(const std::array<std::uint8_t, 4>& host, std::uint16_t port);

  // An IPv4-mapped host gives the IPv4 address, so a peer is the same through any socket.
  static Address ipv6(const std::array<std::uint8_t, 16>& host, std::uint16_t port);

  // Reads "192.0.2.1:40000" or "[2001:db8::1]:40000". For host names see udp_socket.h.
  static Result<Address> parse(std::string_view text);

  bool is_ipv6() const { return is_ipv6_; }
  ByteView host() const { return {host_.data(), is_ipv6_ ? 16U : 4U}; }  // In network order.
  std::uint16_t port() const { return port_; }
  bool is_wildcard() const { return host_ == decltype(host_){}; }

  bool is_loopback() const;
  Address with_port(std::uint16_t port) const;
  std::string host_text() const;  // Without brackets.
  std::string to_string() const;
  std::size_t hash() const;

  // Of a peer that a wildcard socket heard, the host's own address that it wrote to. Answers must
  // come from there. It is all zeros otherwise, and comparisons leave it out.
  using Host = std::array<std::uint8_t, 16>;
  const Host& heard_at() const { return heard_at_; }
  void set_heard_at(const Host& local) { heard_at_ = local; }

  // Of a peer on a stream such as a WebSocket, which stream; 0 on UDP. TCP and UDP number their
  // ports apart, so two peers may differ in nothing else.
  std::uint64_t stream() const { return stream_; }
  Address on_stream(std::uint64_t stream) const;

  auto operator<=>(const Address& other) const {
    return std::tie(host_, port_, is_ipv6_, stream_) <=>
           std::tie(other.host_, other.port_, other.is_ipv6_, other.stream_);
  }
  bool operator==(const Address& other) const { return std::is_eq(*this <=> other); }

 private:
  std::array<std::uint8_t, 16> host_{};
  Host heard_at_{};
  std::uint64_t stream_ = 0;
  std::uint16_t port_ = 0;
  bool is_ipv6_ = false;
};

struct HostAndPort {
  std::string_view host;  // Without brackets.
  std::uint16_t port = 0;
};

Result<HostAndPort> split_host_and_port(std::string_view text);

}  // namespace posewire::net

template <>
struct std::hash<posewire::net::Address> {
  std::size_t operator()(const posewire::net::Address& address) const { return address.hash(); }
};
