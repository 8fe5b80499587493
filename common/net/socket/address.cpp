#include "common/net/socket/address.h"

#ifdef _WIN32
#include <ws2tcpip.h>
#else
#include <arpa/inet.h>
#endif

#include <algorithm>
#include <charconv>

#include "common/base/error.h"
#include "common/base/text.h"

namespace posewire::net {
namespace {

constexpr std::array<std::uint8_t, 12> kMappedPrefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};

}  // namespace

Address Address::ipv4(const std::array<std::uint8_t, 4>& host, std::uint16_t port) {
  Address address;
  std::ranges::copy(host, address.host_.begin());
  address.port_ = port;
  return address;
}

Address Address::ipv6(const std::array<std::uint8_t, 16>& host, std::uint16_t port) {
  if (std::equal(kMappedPrefix.begin(), kMappedPrefix.end(), host.begin())) {
    return ipv4({host[12], host[13], host[14], host[15]}, port);
  }
  Address address;
  address.host_ = host;
  address.port_ = port;
  address.is_ipv6_ = true;
  return address;
}

Result<Address> Address::parse(std::string_view text) {
  const auto parts = split_host_and_port(text);
  if (!parts) return parts.error();
  const bool is_ipv6 = text.starts_with('[');
  const std::string host(parts->host);
  std::array<std::uint8_t, 16> bytes{};
  if (host.find('\0') == std::string::npos &&
      ::inet_pton(is_ipv6 ? AF_INET6 : AF_INET, host.c_str(), bytes.data()) == 1) {
    return is_ipv6 ? ipv6(bytes, parts->port)
                   : ipv4({bytes[0], bytes[1], bytes[2], bytes[3]}, parts->port);
  }
  return invalid("the host of {} is not an IPv4 or IPv6 address", quote(text));
}

bool Address::is_loopback() const {
  return is_ipv6_ ? host_ == Host{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1} : host_[0] == 127;
}

Address Address::with_port(std::uint16_t port) const {
  Address address = *this;
  address.port_ = port;
  return address;
}

Address Address::on_stream(std::uint64_t stream) const {
  Address address = *this;
  address.stream_ = stream;
  return address;
}

std::string Address::host_text() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return ::inet_ntop(is_ipv6_ ? AF_INET6 : AF_INET, host_.data(), text.data(), text.size());
}

std::string Address::to_string() const {
  return fmt::format("{}:{}", is_ipv6_ ? "[" + host_text() + "]" : host_text(), port_);
}

std::size_t Address::hash() const {
  std::array<std::uint8_t, 18> bytes{static_cast<std::uint8_t>(port_),
                                     static_cast<std::uint8_t>(port_ >> 8)};
  std::ranges::copy(host_, bytes.begin() + 2);
  return std::hash<std::string_view>{}(text_of(bytes));
}

Result<HostAndPort> split_host_and_port(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || colon == 0 || text.ends_with(']')) {
    return invalid("the address {} is not HOST:PORT", quote(text));
  }
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  } else if (host.find_first_of(":[]") != std::string_view::npos) {
    return invalid("the address {} is not HOST:PORT; write IPv6 as [::1]:40000", quote(text));
  }
  std::uint16_t port = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + colon + 1, end, port);
  if (error != std::errc() || stop != end) {
    return invalid("the port of {} is not a number from 0 to 65535", quote(text));
  }
  return HostAndPort{host, port};
}

}  // namespace posewire::net
