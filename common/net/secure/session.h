#pragma once

#include <posewire/token.h>

#include <array>
#include <cstdint>
#include <optional>

#include "common/base/time.h"
#include "common/net/secure/sealed_packet.h"
#include "common/net/sequence_window.h"
#include "common/net/socket/datagram.h"

namespace posewire::net {

enum class DisconnectCause : std::uint8_t {
  kClosedHere,
  kClosedByPeer,
  kTimedOut,
  kDenied,        // Clients only: the server is full, or does not admit this token.
  kNoAnswer,      // Clients only. A server is also silent about a token that it refuses.
  kTokenExpired,  // Clients only.

  // What a server may give as its reason. The numbers are on the wire.
  kServerFull = 16,
  kUnknownRoom = 17,
  kShuttingDown = 18,
  kServerRestarted = 19,
  kIssuerAhead = 20,
};

// A phrase for logs and errors, such as "the connection timed out".
std::string_view describe(DisconnectCause cause);

// One end of an established connection. It refers to nothing else, so it may move to any thread.
// It cannot be copied, because two copies would seal different packets under one nonce.
class Session {
 public:
  // Sent only after this long with nothing else to send.
  static constexpr Duration kKeepAliveInterval = std::chrono::milliseconds(250);
  static constexpr std::size_t kMaxKeepAliveBytes = 8 + kMaxSealBytes;

  struct Setup {
    Address peer;
    Key send_key{};
    Key receive_key{};
    Duration timeout{};
    std::uint64_t first_sequence = 0;
    bool is_client = false;
    bool confirmed = false;  // Whether the peer is known to have finished its handshake.
    std::uint32_t slot = 0;  // With `slots`, the contents of a keep-alive.
    std::uint32_t slots = 0;
  };

  struct Received {
    ByteView payload;              // Empty if there is none. Valid until the next receive or move.
    std::optional<Reject> reject;  // Set if the datagram was dropped.
  };

  Session(const Setup& setup, Instant now);
  Session(Session&& other) noexcept;
  Session& operator=(Session&& other) noexcept;
  ~Session();

  // Opens a datagram that came from peer(). It may end the session.
  Received receive(ByteView datagram, Instant now);

  // On a server, opens a probe from any address. If that is a new one, it is challenged, and once
  // it has answered it becomes peer().
  std::optional<Reject> receive_probe(const Address& from, ByteView datagram, Instant now,
                                      DatagramSink& sink);

  // Seals and sends 1 to 1,200 bytes. Returns the bytes given to the sink: none for another size or
  // an ended session, and a keep-alive's more while the session is not confirmed.
  std::size_t send(ByteView payload, Instant now, DatagramSink& sink);

  // Sends a keep-alive if one is due, or times out. Call it at least ten times a second.
  void update(Instant now, DatagramSink& sink);

  // Tells the peer, several times over, and ends the session.
  void close(DatagramSink& sink);
  // Ends it as the peer's disconnect would, for a transport that has its own way to say so.
  void peer_left();

  // Why the session is over, if it is. Check after receive() and update().
  std::optional<DisconnectCause> ended() const { return state_.ended; }

  const Address& peer() const { return state_.setup.peer; }
  const RouteId& route() const { return state_.route; }
  bool confirmed() const { return state_.setup.confirmed; }
  std::uint64_t bytes_sent() const { return state_.bytes_sent; }  // Whole datagrams.
  std::uint64_t bytes_received() const { return state_.bytes_received; }

 private:
  struct State {
    Setup setup;
    std::uint64_t next_sequence = 0;
    SequenceWindow replay_window;
    Instant last_received;
    std::optional<Instant> last_sent;
    std::optional<DisconnectCause> ended;
    std::uint64_t bytes_sent = 0;
    std::uint64_t bytes_received = 0;

    RouteId route{};
    PathNonce nonce{};  // The last that was sent, or on a client received.
    std::optional<Address> challenged;
    std::optional<Instant> next_probe;
  };

  bool has_lapsed(Instant now) const;
  std::optional<Reject> open(const SealedPacket& packet, ByteView& body);
  void send_probe(Instant now, DatagramSink& sink);
  void send_keep_alive(DatagramSink& sink);
  void emit(ByteView datagram, DatagramSink& sink);
  void end(DisconnectCause cause);

  State state_;
  std::array<std::uint8_t, kMaxPayloadBytes> opened_{};
};

}  // namespace posewire::net
