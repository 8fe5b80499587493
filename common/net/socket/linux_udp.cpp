#include "common/net/socket/linux_udp.h"

#include <netinet/udp.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <utility>

#include "common/net/socket/burst.h"

namespace posewire::net {
namespace {

// The kernel takes at most 64, in no more than the 65,507 bytes of one datagram.
constexpr std::size_t kMostSegments = 65507 / kMaxDatagramBytes;

bool enable_packet_info(int socket, bool is_ipv6) {
  const int on = 1;
  return ::setsockopt(socket, is_ipv6 ? IPPROTO_IPV6 : IPPROTO_IP,
                      is_ipv6 ? IPV6_RECVPKTINFO : IP_PKTINFO, &on, sizeof on) == 0;
}

// A kernel without it would ignore the request, and send the whole run as one datagram.
bool can_segment(int socket) {
  int size = 0;
  socklen_t length = sizeof size;
  return ::getsockopt(socket, SOL_UDP, UDP_SEGMENT, &size, &length) == 0;
}

// All of a run are of one size, but for a shorter last one.
std::size_t run_length(const Burst& burst, std::size_t first) {
  const std::size_t size = burst.at(first).size();
  const std::size_t most = std::min(burst.count() - first, kMostSegments);
  std::size_t count = 1;
  while (count < most && burst.at(first + count - 1).size() == size &&
         burst.at(first + count).size() <= size)
    ++count;
  return count;
}

template <typename To, typename From>
To read_as(const From* bytes) {
  To value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// Returns how many bytes it wrote.
template <typename Value>
std::size_t write_control(int level, int type, const Value& value, std::uint8_t* out) {
  const cmsghdr header{.cmsg_len = CMSG_LEN(sizeof value), .cmsg_level = level, .cmsg_type = type};
  std::memset(out, 0, CMSG_SPACE(sizeof value));
  std::memcpy(out, &header, sizeof header);
  std::memcpy(out + CMSG_LEN(0), &value, sizeof value);
  return CMSG_SPACE(sizeof value);
}

// An IPv6 socket gives IPv4's addresses in their mapped form, and takes them back so.
std::size_t write_source(const Address::Host& local, bool is_ipv6, std::uint8_t* out) {
  if (is_ipv6)
    return write_control(IPPROTO_IPV6, IPV6_PKTINFO,
                         in6_pktinfo{.ipi6_addr = std::bit_cast<in6_addr>(local)}, out);
  return write_control(IPPROTO_IP, IP_PKTINFO,
                       in_pktinfo{.ipi_spec_dst = read_as<in_addr>(local.data())}, out);
}

Address::Host read_destination(const cmsghdr& control) {
  if (control.cmsg_level == IPPROTO_IPV6)
    return std::bit_cast<Address::Host>(read_as<in6_pktinfo>(CMSG_DATA(&control)).ipi6_addr);
  const in_addr ipv4 = read_as<in_pktinfo>(CMSG_DATA(&control)).ipi_spec_dst;
  Address::Host local{};
  std::memcpy(local.data(), &ipv4, sizeof ipv4);
  return local;
}

std::size_t write_peer(const Address& peer, bool for_ipv6_socket, sockaddr_in6& out) {
  if (!peer.is_ipv6() && !for_ipv6_socket) {
    const sockaddr_in ipv4{AF_INET, htons(peer.port()), read_as<in_addr>(peer.host().data())};
    std::memcpy(&out, &ipv4, sizeof ipv4);
    return sizeof ipv4;
  }
  Address::Host host{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};
  std::ranges::copy_backward(peer.host(), host.end());
  out = {AF_INET6, htons(peer.port()), 0, std::bit_cast<in6_addr>(host)};
  return sizeof out;
}

Address read_peer(const sockaddr_in6& peer) {
  if (peer.sin6_family == AF_INET6)
    return Address::ipv6(std::bit_cast<Address::Host>(peer.sin6_addr), ntohs(peer.sin6_port));
  const auto ipv4 = read_as<sockaddr_in>(&peer);
  return Address::ipv4(std::bit_cast<std::array<std::uint8_t, 4>>(ipv4.sin_addr),
                       ntohs(ipv4.sin_port));
}

}  // namespace

msghdr LinuxUdp::Envelope::header(std::size_t peer_bytes, std::size_t control_bytes) {
  return {.msg_name = &peer,
          .msg_namelen = static_cast<socklen_t>(peer_bytes),
          .msg_iov = &data,
          .msg_iovlen = 1,
          .msg_control = control.data(),
          .msg_controllen = control_bytes};
}

// NOLINTNEXTLINE(*-member-init): buffers that are never written take no memory.
LinuxUdp::LinuxUdp(int socket, const Address& local)
    : socket_(socket),
      is_ipv6_(local.is_ipv6()),
      has_packet_info_(local.is_wildcard() && enable_packet_info(socket, is_ipv6_)),
      segments_(can_segment(socket)) {
  make_ready(kBatch);
}

// The system writes over the lengths in the headers that it fills.
void LinuxUdp::make_ready(std::size_t count) {
  for (std::size_t index = 0; index < count; ++index) {
    Envelope& envelope = envelopes_[index];
    envelope.data = {buffers_[index].data(), buffers_[index].size()};
    headers_[index] = {envelope.header(sizeof envelope.peer, envelope.control.size())};
  }
}

msghdr LinuxUdp::address(const Address& to, ByteView bytes, std::size_t segment,
                         Envelope& envelope) const {
  // NOLINTNEXTLINE(*-const-cast): iovec serves both directions.
  envelope.data = {const_cast<std::uint8_t*>(bytes.data()), bytes.size()};
  std::size_t control = 0;
  if (has_packet_info_ && to.heard_at() != Address::Host{})
    control += write_source(to.heard_at(), is_ipv6_, envelope.control.data());
  if (segment < bytes.size())
    control += write_control(SOL_UDP, UDP_SEGMENT, static_cast<std::uint16_t>(segment),
                             &envelope.control[control]);
  return envelope.header(write_peer(to, is_ipv6_, envelope.peer), control);
}

bool LinuxUdp::send(const Address& to, ByteView datagram) const {
  Envelope envelope{};
  const msghdr message = address(to, datagram, datagram.size(), envelope);
  return ::sendmsg(socket_, &message, 0) >= 0;
}

void LinuxUdp::send_singly(const Run& run, UdpSocket::Sent& sent) const {
  for (std::size_t index = run.first; index < run.first + run.count; ++index)
    sent.add(run.burst->at(index), send(run.burst->peer(), run.burst->at(index)));
}

void LinuxUdp::send(std::span<const Run> runs, UdpSocket::Sent& sent) {
  std::array<Envelope, kBatch> envelopes{};
  std::array<mmsghdr, kBatch> messages{};
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const auto& [burst, first, count] = runs[index];
    messages[index].msg_hdr =
        address(burst->peer(), burst->run(first, count), burst->at(first).size(), envelopes[index]);
  }
  // The call stops at a message that fails, and tells why only if that is its first.
  for (std::size_t next = 0; next < runs.size();) {
    int taken = ::sendmmsg(socket_, &messages[next], static_cast<unsigned>(runs.size() - next), 0);
    if (taken <= 0) {
      // The device cannot segment. Other refusals are of one route, such as a narrow one.
      if (errno == EIO) segments_.store(false, std::memory_order_relaxed);
      send_singly(runs[next++], sent);
    }
    for (; taken > 0; --taken) sent.bytes += envelopes[next++].data.iov_len;
  }
}

UdpSocket::Sent LinuxUdp::send(std::span<const Burst* const> bursts) {
  const bool segments = segments_.load(std::memory_order_relaxed);
  UdpSocket::Sent sent;
  std::array<Run, kBatch> runs{};
  std::size_t count = 0;
  for (const Burst* burst : bursts) {
    for (std::size_t first = 0; first < burst->count(); first += runs[count++].count) {
      if (count == runs.size()) send(std::span(runs).first(std::exchange(count, 0)), sent);
      runs[count] = {burst, first, segments ? run_length(*burst, first) : 1};
    }
  }
  send(std::span(runs).first(count), sent);
  return sent;
}

std::optional<UdpSocket::Datagram> LinuxUdp::receive() {
  if (!has_received()) {
    make_ready(std::exchange(received_, 0));
    next_ = 0;
    const int count = ::recvmmsg(socket_, headers_.data(), kBatch, 0, nullptr);
    if (count <= 0) return std::nullopt;
    received_ = static_cast<std::size_t>(count);
  }
  const std::size_t index = next_++;
  UdpSocket::Datagram datagram{read_peer(envelopes_[index].peer),
                               ByteView(buffers_[index]).first(headers_[index].msg_len)};
  if (const cmsghdr* control = CMSG_FIRSTHDR(&headers_[index].msg_hdr))
    datagram.from.set_heard_at(read_destination(*control));
  return datagram;
}

}  // namespace posewire::net
