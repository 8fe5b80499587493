#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "common/net/secure/gate.h"

namespace posewire::daemon {

// Payloads that a room has yet to read.
struct Inbox {
  struct Entry {
    Instant arrived;
    std::size_t size = 0;
  };

  std::vector<Entry> entries;
  Bytes bytes;  // Of all the entries, end to end.
  std::optional<net::DisconnectCause> ended;
};

// A session, shared by the listener's thread and a room's. Datagrams are authenticated before they
// are queued, and each connection has a queue of its own, so nobody can fill another's.
class Connection {
 public:
  struct Receipt {
    std::optional<net::Reject> reject;
    bool queue_full = false;
  };

  // `socket` must outlive it, and take datagrams from any thread.
  Connection(net::Admission admission, net::DatagramSink& socket);

  net::ConnectionId id() const { return id_; }
  const net::Identity& identity() const { return identity_; }
  net::Address peer() const;
  const net::RouteId& route() const { return route_; }

  Receipt receive(ByteView datagram, Instant now);
  std::optional<net::Reject> receive_probe(const net::Address& from, ByteView datagram,
                                           Instant now);
  // Keeps the session alive or times it out, however busy its room is.
  void update(Instant now);
  bool ended() const;

  // Empties the queue into `out`, replacing what that held.
  void take(Inbox& out);
  // For one thread at a time, unlike the rest.
  std::size_t send(ByteView payload, Instant now);
  void close();
  // Ends the session for a peer whose stream says that it has gone. For any thread.
  void peer_left();

 private:
  // Keeps datagrams until the lock is released, so that the listener never waits on a system call.
  class HeldDatagrams final : public net::DatagramSink {
   public:
    void send(const net::Address& to, ByteView datagram) override;
    void release(net::DatagramSink& socket);

   private:
    net::Address to_;
    Bytes bytes_;
    std::vector<std::size_t> sizes_;
  };

  net::ConnectionId id_;
  net::Identity identity_;
  net::RouteId route_;
  net::DatagramSink* socket_;
  HeldDatagrams outgoing_;  // Scratch for send().

  mutable std::mutex mutex_;
  net::Session session_;
  Inbox inbox_;
};

}  // namespace posewire::daemon
