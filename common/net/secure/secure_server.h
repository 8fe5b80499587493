#pragma once

#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "common/net/secure/gate.h"
#include "common/net/socket/outlet.h"

namespace posewire::net {

struct ServerEvent {
  enum class Kind : std::uint8_t { kNothing, kConnected, kPayload, kDisconnected };

  Kind kind = Kind::kNothing;
  ConnectionId connection = 0;
  const Identity* identity = nullptr;  // kConnected; lives as the connection does.
  ByteView payload;                    // kPayload; valid until the next receive.
  DisconnectCause cause = DisconnectCause::kClosedHere;  // kDisconnected.
};

// A gate and its sessions together, for a server that one thread drives.
class SecureServer {
 public:
  // `sink` must outlive the server.
  SecureServer(GateOptions options, UnixTime started, DatagramSink& sink);

  ServerEvent receive(const Address& from, ByteView datagram, Instant now, UnixTime unix_time);

  // As Session::send. Returns 0 for a connection that is gone.
  std::size_t send(ConnectionId connection, ByteView payload, Instant now);

  // The same, but the datagram waits for flush(). Threads may do both at once for different
  // connections, if the sink allows that.
  std::size_t hold(ConnectionId connection, ByteView payload, Instant now);
  void flush(std::span<const ConnectionId> connections);
  void flush_all();

  // Tells the client and forgets the connection. No event follows.
  void close(ConnectionId connection);

  // Sends keep-alives. Returns a kDisconnected event for each time-out, valid until the next
  // update.
  std::span<const ServerEvent> update(Instant now, UnixTime unix_time);

  // Null for a connection that is gone.
  const Session* session(ConnectionId connection) const;

  std::size_t connections() const { return connections_.size(); }
  RejectCounts rejects() const;

 private:
  struct Connection : Admission {
    Outlet::Held held;
  };

  void receive_probe(const RouteId& route, const Address& from, ByteView datagram, Instant now);
  ServerEvent forget(const Admission& connection);

  Gate gate_;
  DatagramSink* sink_;
  Outlet outlet_;
  std::unordered_map<ConnectionId, Connection> connections_;
  std::unordered_map<Address, Admission*> by_address_;
  std::map<RouteId, Admission*> by_route_;
  std::vector<ServerEvent> timed_out_;
  RejectCounts session_rejects_;
};

}  // namespace posewire::net
