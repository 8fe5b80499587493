#pragma once

#include <string>

#include "common/net/secure/secure_server.h"
#include "server/host/room_host.h"

namespace posewire::host {

// One room behind its own gate: datagrams in, datagrams out.
class SecureHost : private Connections {
 public:
  struct Setup {
    RoomHost::Setup host;
    std::string room;  // A token for any other is denied.
    Key key{};
    std::vector<net::Address> addresses;  // A token must list one of them.
    net::UnixTime started;
  };

  // `sink` must outlive the host.
  SecureHost(Setup setup, net::DatagramSink& sink);
  SecureHost(const SecureHost&) = delete;
  SecureHost& operator=(const SecureHost&) = delete;

  RoomHost& host() { return host_; }
  const RoomHost& host() const { return host_; }
  net::RejectCounts rejects() const { return server_.rejects(); }

  void receive(const net::Address& from, ByteView datagram, Instant now, net::UnixTime unix_time);
  void tick(Instant now, net::UnixTime unix_time,
            const std::function<void(const room::Room&)>& observe = nullptr);

 private:
  std::size_t send(net::ConnectionId connection, ByteView payload, Instant now) override;
  void flush(std::span<const net::ConnectionId> connections) override;
  void close(net::ConnectionId connection, const Error& reason) override;

  RoomHost host_;
  net::SecureServer server_;
  bool workers_send_;  // If not, all is sent when the tick is over.
};

}  // namespace posewire::host
