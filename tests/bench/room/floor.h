// The least that any server could spend on a room's packets: sealing them and sending them.
#pragma once

#include <vector>

#include "common/net/socket/burst.h"
#include "tests/support/loopback_room.h"

namespace posewire::test {

class Floor final : private net::DatagramSink {
 public:
  // The product's server, with this listening in. It must outlive the server, which has one thread.
  MakeServer tapped_server();

  // Runs some ticks, and seals and sends as much again after each. The listeners drop that as
  // forged. Returns the median CPU time in seconds.
  double measure(LoopbackRoom& loaded, int ticks);

 private:
  void send(const net::Address& to, ByteView datagram) override { socket_->send(to, datagram); }
  void send_bursts(std::span<const net::Burst* const> bursts) override;
  bool is_thread_safe() const override { return true; }

  net::DatagramSink* socket_ = nullptr;
  bool is_listening_ = false;
  std::vector<std::vector<net::Burst>> batches_;  // Of the last tick.
};

}  // namespace posewire::test
