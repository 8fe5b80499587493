#pragma once

#include "client_sdk/core/link/secure_connection.h"
#include "common/net/socket/udp_socket.h"
#include "tools/simulate/link.h"
#include "tools/view/source.h"

namespace posewire::view {

// A real socket, with simulated latency and loss between it and a client.
class ImpairedLink final : public net::DatagramSink {
 public:
  ImpairedLink(net::UdpSocket socket, const net::Address& server);

  const Impairment& impairment() const { return impairment_; }
  Status impair(const Impairment& impairment);

  void send(const net::Address& /*to*/, ByteView datagram) override { up_.send(datagram, now_); }
  // Updates the client, between giving it what is due and sending what it has to say.
  void carry(sdk::SecureConnection& client, Instant now);
  // Sends all that is waiting, such as a goodbye.
  void flush() { send_due(Instant::max()); }

  // When a datagram last reached the client.
  Instant heard_at() const { return heard_at_; }

 private:
  void send_due(Instant now);

  net::UdpSocket socket_;
  net::Address server_;
  Impairment impairment_;
  sim::Link up_{{}, 1};
  sim::Link down_{{}, 2};
  Instant now_;
  Instant heard_at_;
};

}  // namespace posewire::view
