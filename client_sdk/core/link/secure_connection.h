#pragma once

#include <posewire/client.h>

#include "client_sdk/core/link/connection.h"
#include "common/net/secure/secure_client.h"

namespace posewire::sdk {

// A connection inside its handshake and encryption: datagrams in, datagrams out.
class SecureConnection {
 public:
  // `inbox` and `sink` must outlive it.
  SecureConnection(net::SecureClient secure, const Connection::Setup& setup, Inbox& inbox,
                   net::DatagramSink& sink)
      : secure_(std::move(secure)), connection_(setup, inbox), sink_(&sink) {}

  Connection& connection() { return connection_; }
  const Connection& connection() const { return connection_; }
  const net::Address& server() const { return secure_.server(); }
  ClientStats stats() const;

  void receive(const net::Address& from, ByteView datagram, Instant now);
  void update(Instant now);
  // Sends what is waiting, without moving the display on.
  void transmit(Instant now);
  void close();

 private:
  net::SecureClient secure_;
  Connection connection_;
  net::DatagramSink* sink_;
};

}  // namespace posewire::sdk
