#pragma once

#include <posewire/token.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "common/base/limits.h"
#include "common/net/secure/connect_token.h"
#include "common/net/secure/session.h"

namespace posewire::net {

// Names a connection. A gate counts them from 1 and never repeats one.
using ConnectionId = std::uint64_t;

struct GateOptions {
  Key key{};
  std::vector<Address> addresses;  // Those advertised; a token must list one of them.
  std::size_t max_connections = limits::kViewers;
  std::size_t max_tokens = 65536;  // Unexpired tokens remembered; more are refused.

  // Asked at each step of a handshake, so it must not count its calls. A reason is told to
  // the client, and does not use the token up. By default every valid token is admitted.
  std::function<std::optional<DisconnectCause>(const Identity&)> refuse;
};

struct Admission {
  ConnectionId id = 0;
  Identity identity;
  Session session;
};

// The server's half of the handshake. Give it the datagrams of addresses that have no session.
// A gate belongs to one thread, but the sessions that it hands out do not.
class Gate {
 public:
  // Tokens issued before `started` are refused: an earlier run may have accepted them.
  Gate(GateOptions options, UnixTime started);
  Gate(Gate&&) noexcept;
  Gate& operator=(Gate&&) noexcept;
  ~Gate();

  // Answers at once where an answer is due, and returns a connection when a handshake completes.
  std::optional<Admission> receive(const Address& from, ByteView datagram, Instant now,
                                   UnixTime unix_time, DatagramSink& sink);

  // Frees the place and the address of a session that has ended. Ignores an unknown id.
  void release(ConnectionId id);

  // Notes that a session has a new peer().
  void move(ConnectionId id, const Address& to);

  // Forgets abandoned handshakes and expired tokens. Cheap to call every tick.
  void update(Instant now, UnixTime unix_time);

  // For a server that learns its public address after it has started.
  void set_addresses(std::vector<Address> addresses);

  std::size_t connections() const;
  const RejectCounts& rejects() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace posewire::net
