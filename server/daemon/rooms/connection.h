#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "common/net/secure/gate.h"

namespace posewire::daemon {

// Datagrams or payloads, in the order that they came.
struct Arrivals {
  struct Entry {
    Instant arrived;
    std::size_t size = 0;
  };

  void add(Instant arrived, ByteView more) {
    entries.push_back({arrived, more.size()});
    bytes.insert(bytes.end(), more.begin(), more.end());
  }
  void for_each(auto visit) const {
    ByteView rest = bytes;
    for (const auto& [arrived, size] : entries) {
      visit(arrived, rest.first(size));
      rest = rest.subspan(size);
    }
  }
  void clear() {
    entries.clear();
    bytes.clear();
  }

  std::vector<Entry> entries;
  Bytes bytes;  // Of all the entries, end to end.
};

// Payloads that a room has yet to read.
struct Inbox : Arrivals {
  std::optional<net::DisconnectCause> ended;
};

// A session, shared by the listener's thread and a room's.
//
// The listener only queues a datagram, and the room's workers decrypt it. When a few have piled up
// or have waited long, the listener does. So only authentic datagrams count toward the limit of a
// connection's inbox, and nobody can fill another's.
class Connection {
 public:
  struct Drops {
    net::RejectCounts rejects;
    std::uint64_t for_full_inbox = 0;
  };

  // `socket` must outlive it, and take datagrams from any thread.
  Connection(net::Admission admission, net::DatagramSink& socket);

  net::ConnectionId id() const { return id_; }
  const net::Identity& identity() const { return identity_; }
  net::Address peer() const;
  const net::RouteId& route() const { return route_; }

  void receive(ByteView datagram, Instant now);
  std::optional<net::Reject> receive_probe(const net::Address& from, ByteView datagram,
                                           Instant now);
  // Keeps the session alive or times it out, however busy its room is. Returns what has been
  // dropped since the last call.
  Drops update(Instant now);
  bool ended() const;

  // Moves what has been received into the inbox.
  void decrypt();
  // Empties the inbox into `out`, replacing what that held.
  void take(Inbox& out);
  // Ends the session for a peer whose stream says that it has gone.
  void peer_left();

  // `held` must not be the socket itself, or the listener would wait for the lock while a system
  // call runs.
  std::size_t send(ByteView payload, Instant now, net::DatagramSink& held);
  net::DatagramSink& socket() const { return *socket_; }
  void close();

 private:
  void decrypt_locked();

  net::ConnectionId id_;
  net::Identity identity_;
  net::RouteId route_;
  net::DatagramSink* socket_;

  mutable std::mutex mutex_;
  net::Session session_;
  Arrivals sealed_;
  Inbox inbox_;
  Drops drops_;
};

}  // namespace posewire::daemon
