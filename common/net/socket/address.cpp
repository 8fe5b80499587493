#include "common/net/socket/address.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <vector>

#include "common/base/error.h"
#include "common/base/text.h"

namespace posewire::net {
namespace {

constexpr std::array<std::uint8_t, 12> kMappedPrefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};

template <typename Number>
std::optional<Number> parse_number(std::string_view text, int base) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t at = 0; (at = text.find(separator)) != std::string_view::npos;) {
    parts.push_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  parts.push_back(text);
  return parts;
}

std::optional<std::array<std::uint8_t, 4>> parse_ipv4(std::string_view text) {
  const auto parts = split(text, '.');
  std::array<std::uint8_t, 4> host{};
  if (parts.size() != host.size()) return std::nullopt;
  for (std::size_t i = 0; i < host.size(); ++i) {
    const auto number = parse_number<std::uint8_t>(parts[i], 10);
    // Other programs read a leading zero as octal.
    if (!number || (parts[i].size() > 1 && parts[i][0] == '0')) return std::nullopt;
    host[i] = *number;
  }
  return host;
}

// The bytes of one side of an IPv6 address's "::". Only the last side may end in dotted form.
std::optional<Bytes> parse_groups(std::string_view text, bool is_last) {
  Bytes bytes;
  if (text.empty()) return bytes;
  const auto groups = split(text, ':');
  for (const std::string_view& group : groups) {
    const auto number = parse_number<std::uint16_t>(group, 16);
    const auto dotted = is_last && &group == &groups.back() ? parse_ipv4(group) : std::nullopt;
    if (number && group.size() <= 4) {
      bytes.push_back(static_cast<std::uint8_t>(*number >> 8));
      bytes.push_back(static_cast<std::uint8_t>(*number));
    } else if (dotted) {
      for (const std::uint8_t byte : *dotted) bytes.push_back(byte);
    } else {
      return std::nullopt;
    }
  }
  return bytes;
}

std::optional<std::array<std::uint8_t, 16>> parse_ipv6(std::string_view text) {
  const std::size_t gap = text.find("::");
  const bool whole = gap == std::string_view::npos;
  const auto head = parse_groups(text.substr(0, gap), whole);
  const auto tail = parse_groups(whole ? "" : text.substr(gap + 2), true);
  if (!head || !tail) return std::nullopt;
  std::array<std::uint8_t, 16> host{};
  const std::size_t size = head->size() + tail->size();
  if (whole ? size != host.size() : size >= host.size()) return std::nullopt;
  std::ranges::copy(*head, host.begin());
  std::ranges::copy_backward(*tail, host.end());
  return host;
}

// RFC 5952: the first of the longest runs of two or more zero groups becomes "::".
std::string format_ipv6(ByteView host) {
  const auto group = [&](std::size_t i) { return host[2 * i] << 8 | host[2 * i + 1]; };
  std::size_t gap = 8;
  std::size_t gap_length = 1;
  for (std::size_t i = 0, run = 0; i < 8; ++i) {
    run = group(i) == 0 ? run + 1 : 0;
    if (run > gap_length) {
      gap = i + 1 - run;
      gap_length = run;
    }
  }
  std::string text;
  for (std::size_t i = 0; i < 8; ++i) {
    if (i == gap) text += "::";
    if (i >= gap && i < gap + gap_length) continue;
    if (!text.empty() && text.back() != ':') text += ':';
    text += fmt::format("{:x}", group(i));
  }
  return text;
}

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
  if (text.starts_with('[')) {
    if (const auto host = parse_ipv6(parts->host)) return ipv6(*host, parts->port);
  } else if (const auto host = parse_ipv4(parts->host)) {
    return ipv4(*host, parts->port);
  }
  return invalid("the host of {} is not an IPv4 or IPv6 address", quote(text));
}

Address Address::with_port(std::uint16_t port) const {
  Address address = *this;
  address.port_ = port;
  return address;
}

std::string Address::to_string() const {
  if (is_ipv6_) return fmt::format("[{}]:{}", format_ipv6(host()), port_);
  return fmt::format("{}.{}.{}.{}:{}", host_[0], host_[1], host_[2], host_[3], port_);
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
  const auto port = parse_number<std::uint16_t>(text.substr(colon + 1), 10);
  if (!port) return invalid("the port of {} is not a number from 0 to 65535", quote(text));
  return HostAndPort{host, *port};
}

}  // namespace posewire::net
