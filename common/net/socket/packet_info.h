// Datagrams with the local address that they came to, or are to leave from. A wildcard socket on a
// host with several addresses would otherwise answer from whichever the routes prefer, and a client
// or its NAT drops that. Asio has no call for it.
#pragma once

#ifdef __linux__

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <cstring>
#include <span>

#include "common/net/socket/address.h"

namespace posewire::net {

// An IPv6 socket gives IPv4's addresses in their mapped form, and takes them back so.
class PacketInfo {
 public:
  static bool enable(int socket, bool is_ipv6) {
    const int on = 1;
    return ::setsockopt(socket, is_ipv6 ? IPPROTO_IPV6 : IPPROTO_IP,
                        is_ipv6 ? IPV6_RECVPKTINFO : IP_PKTINFO, &on, sizeof on) == 0;
  }

  // The datagram's size, or -1 with errno set.
  static ssize_t receive(int socket, std::span<std::uint8_t> buffer, sockaddr* from,
                         std::size_t from_size, Address::Host& local) {
    PacketInfo info(buffer.data(), buffer.size(), from, from_size);
    const ssize_t size = ::recvmsg(socket, &info.message_, 0);
    const cmsghdr* header = size >= 0 ? CMSG_FIRSTHDR(&info.message_) : nullptr;
    if (header != nullptr) {
      const Layout layout = layout_of(header->cmsg_level == IPPROTO_IPV6);
      std::memcpy(local.data(), CMSG_DATA(header) + layout.offset, layout.bytes);
    }
    return size;
  }

  static bool send(int socket, ByteView datagram, sockaddr* to, std::size_t to_size,
                   const Address::Host& local) {
    const bool is_ipv6 = to->sa_family == AF_INET6;
    const Layout layout = layout_of(is_ipv6);
    // NOLINTNEXTLINE(*-const-cast): iovec serves both directions.
    PacketInfo info(const_cast<std::uint8_t*>(datagram.data()), datagram.size(), to, to_size);
    cmsghdr* header = CMSG_FIRSTHDR(&info.message_);
    header->cmsg_level = is_ipv6 ? IPPROTO_IPV6 : IPPROTO_IP;
    header->cmsg_type = is_ipv6 ? IPV6_PKTINFO : IP_PKTINFO;
    header->cmsg_len = CMSG_LEN(layout.whole);
    std::memcpy(CMSG_DATA(header) + layout.offset, local.data(), layout.bytes);
    info.message_.msg_controllen = CMSG_SPACE(layout.whole);
    return ::sendmsg(socket, &info.message_, 0) >= 0;
  }

 private:
  // Where the local address lies in the control message.
  struct Layout {
    std::size_t whole;
    std::size_t offset;
    std::size_t bytes;
  };
  static constexpr Layout layout_of(bool is_ipv6) {
    return is_ipv6
               ? Layout{sizeof(in6_pktinfo), offsetof(in6_pktinfo, ipi6_addr), sizeof(in6_addr)}
               : Layout{sizeof(in_pktinfo), offsetof(in_pktinfo, ipi_spec_dst), sizeof(in_addr)};
  }

  PacketInfo(std::uint8_t* data, std::size_t size, sockaddr* peer, std::size_t peer_size)
      : data_{data, size} {
    message_.msg_name = peer;
    message_.msg_namelen = static_cast<socklen_t>(peer_size);
    message_.msg_iov = &data_;
    message_.msg_iovlen = 1;
    message_.msg_control = control_.data();
    message_.msg_controllen = control_.size();
  }

  iovec data_;
  alignas(cmsghdr) std::array<std::uint8_t, CMSG_SPACE(sizeof(in6_pktinfo))> control_{};
  msghdr message_{};
};

}  // namespace posewire::net

#endif
