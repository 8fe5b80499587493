#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "common/net/secure/connect_token.h"
#include "common/net/secure/sealed_packet.h"
#include "common/net/secure/session.h"

namespace posewire::net {

// One connection to a server, from the handshake on. Reconnecting takes a new client and a new
// token: a token given to two clients would have them seal under the same nonces.
class SecureClient {
 public:
  enum class State : std::uint8_t { kRequesting, kResponding, kConnected, kDisconnected };

  // Fails if `token` is malformed. Sends nothing: the first update() does.
  static Result<SecureClient> create(ByteView token);

  // Takes a handshake's next step at once. Returns the datagram's payload, valid until the next
  // receive, or nothing.
  ByteView receive(const Address& from, ByteView datagram, Instant now, DatagramSink& sink);

  // As Session::send. Returns 0 unless connected.
  std::size_t send(ByteView payload, Instant now, DatagramSink& sink);

  // Repeats handshake packets, sends keep-alives, and times out.
  void update(Instant now, DatagramSink& sink);

  void close(DatagramSink& sink);

  State state() const;
  std::optional<DisconnectCause> ended() const { return session_ ? session_->ended() : failed_; }

  // The server being tried, or connected to.
  const Address& server() const { return token_.terms.servers[server_index_]; }

  std::span<const Address> servers() const { return token_.terms.servers; }
  const Session* session() const { return session_ ? &*session_ : nullptr; }  // Once connected.
  const RejectCounts& rejects() const { return rejects_; }

 private:
  explicit SecureClient(ClientToken token)
      : token_(std::move(token)),
        given_up_(token_.terms.servers.size()),
        waited_(given_up_.size()) {}

  std::optional<Reject> receive_handshake(ByteView datagram, Instant now, DatagramSink& sink);
  void send_handshake(Instant now, DatagramSink& sink);
  void give_up_on_server(DisconnectCause cause, Instant now, DatagramSink& sink);
  void try_next_server(Instant now, DatagramSink& sink);
  Session make_session(Instant now) const;

  ClientToken token_;
  std::size_t server_index_ = 0;
  std::vector<bool> given_up_;    // On each server.
  std::vector<Duration> waited_;  // For each, in its earlier turns.
  std::optional<Challenge> challenge_;
  std::uint64_t next_sequence_ = 0;  // Runs on from server to server, as they share the keys.
  std::optional<Instant> started_;
  Instant step_started_;
  Instant last_sent_;
  DisconnectCause refusal_ = DisconnectCause::kNoAnswer;
  std::optional<DisconnectCause> failed_;
  std::optional<Session> session_;
  RejectCounts rejects_;
};

}  // namespace posewire::net
