// What Linux offers a UDP socket beyond Asio's calls:
//
// - Many datagrams in one system call (sendmmsg and recvmmsg).
// - Segmentation offload, by which a run of equal datagrams goes down the network stack as one.
// - The local address that a datagram came to, or is to leave from. A wildcard socket on a host
//   with several would otherwise answer from whichever the routes prefer, and a client or its NAT
//   drops that.
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <atomic>
#include <optional>
#include <span>

#include "common/net/socket/udp_socket.h"

namespace posewire::net {

class LinuxUdp {
 public:
  // It does not own the socket, which must not block.
  LinuxUdp(int socket, const Address& local);

  // For any thread.
  bool send(const Address& to, ByteView datagram) const;
  UdpSocket::Sent send(std::span<const Burst* const> bursts);

  std::optional<UdpSocket::Datagram> receive();
  bool has_received() const { return next_ < received_; }

 private:
  // All that a message header points to.
  struct Envelope {
    msghdr header(std::size_t peer_bytes, std::size_t control_bytes);

    iovec data;
    sockaddr_in6 peer;  // Or the smaller sockaddr_in.
    alignas(cmsghdr) std::array<std::uint8_t, CMSG_SPACE(sizeof(in6_pktinfo)) +
                                                  CMSG_SPACE(sizeof(std::uint16_t))> control;
  };
  // Datagrams of a burst that leave in one message.
  struct Run {
    const Burst* burst;
    std::size_t first;
    std::size_t count;
  };
  // More would save under a hundredth of the time, and each that is received takes a buffer.
  static constexpr std::size_t kBatch = 16;

  void make_ready(std::size_t count);
  msghdr address(const Address& to, ByteView bytes, std::size_t segment, Envelope& envelope) const;
  void send(std::span<const Run> runs, UdpSocket::Sent& sent);
  void send_singly(const Run& run, UdpSocket::Sent& sent) const;

  int socket_;
  bool is_ipv6_;
  bool has_packet_info_;
  std::atomic<bool> segments_;

  std::array<mmsghdr, kBatch> headers_;
  std::array<Envelope, kBatch> envelopes_;
  std::array<std::array<std::uint8_t, kMaxDatagramBytes + 1>, kBatch> buffers_;
  std::size_t received_ = 0;
  std::size_t next_ = 0;
};

}  // namespace posewire::net
