#pragma once

#include <posewire/result.h>

#include <memory>
#include <optional>
#include <string_view>

#include "common/base/time.h"
#include "common/net/socket/datagram.h"

namespace posewire::net {

// Reads HOST:PORT, where HOST may be a name; looking one up blocks. Prefers IPv4.
Result<Address> resolve(std::string_view host_and_port);

// A UDP socket that never blocks, for one thread at a time, except that any may also send.
class UdpSocket final : public DatagramSink {
 public:
  struct Datagram {
    Address from;
    ByteView bytes;  // Valid until the next receive.
  };

  // What the system took, and how many datagrams it would not.
  struct Sent {
    void add(ByteView datagram, bool was_taken) {
      if (was_taken) {
        bytes += datagram.size();
      } else {
        ++failures;
      }
    }

    std::size_t bytes = 0;
    std::size_t failures = 0;
  };

  // A tick's worth of a crowd arrives at once, and a game may read only once a frame.
  static constexpr int kBufferBytes = 1 << 20;

  // Port 0 takes any free one. The IPv6 wildcard also serves IPv4, where the system can.
  static Result<UdpSocket> bind(const Address& local, int buffer_bytes = kBufferBytes);

  // A socket on a free port that can reach `peer`. It stays on loopback if the peer is there.
  static Result<UdpSocket> open_for(const Address& peer);

  UdpSocket(UdpSocket&&) noexcept;
  UdpSocket& operator=(UdpSocket&&) noexcept;
  ~UdpSocket() override;

  // False if the system would not take the datagram, which is then lost like any other.
  bool send_to(const Address& to, ByteView datagram);
  Sent send_to_each(std::span<const Burst* const> bursts);
  void send(const Address& to, ByteView datagram) override { send_to(to, datagram); }
  void send_bursts(std::span<const Burst* const> bursts) override { send_to_each(bursts); }
  bool is_thread_safe() const override { return true; }

  // The next datagram waiting. One over kMaxDatagramBytes may be cut short, but is still over it.
  std::optional<Datagram> receive();

  // Blocks until there may be something to receive (true) or the time is up (false).
  bool wait_readable(Duration timeout);

  Address local_address() const;

 private:
  struct Impl;
  explicit UdpSocket(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace posewire::net
