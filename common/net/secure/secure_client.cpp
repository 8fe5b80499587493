#include "common/net/secure/secure_client.h"
#include <algorithm>

namespace posewire::net {
namespace {

constexpr Duration kResendInterval = std::chrono::milliseconds(100);
// A token's addresses take turns, so that one that cannot be reached costs this and not a time-out.
// Each later turn is longer, for a path that is only slow.
constexpr Duration kFirstTurn = std::chrono::milliseconds(500);

DisconnectCause read_reason(std::uint8_t code) {
  const auto cause = static_cast<DisconnectCause>(code);
  const bool known =
      cause >= DisconnectCause::kServerFull && cause <= DisconnectCause::kIssuerAhead;
  return known ? cause : DisconnectCause::kDenied;
}

}  // namespace

Result<SecureClient> SecureClient::create(ByteView token) {
  auto contents = read_token(token);
  if (!contents) return contents.error();
  start_sodium();
  return SecureClient(std::move(*contents));
}

ByteView SecureClient::receive(const Address& from, ByteView datagram, Instant now,
                               DatagramSink& sink) {
  Session::Received received;
  if (from != server()) {
    received.reject = Reject::kUnknownSender;
  } else if (session_) {
    received = session_->receive(datagram, now);
  } else {
    received.reject = receive_handshake(datagram, now, sink);
  }
  if (received.reject) rejects_.add(*received.reject);
  return received.payload;
}

std::size_t SecureClient::send(ByteView payload, Instant now, DatagramSink& sink) {
  return session_ ? session_->send(payload, now, sink) : 0;
}

void SecureClient::update(Instant now, DatagramSink& sink) {
  if (failed_) return;
  if (session_) {
    session_->update(now, sink);
  } else if (!started_) {
    started_ = step_started_ = now;
    send_handshake(now, sink);
  } else if (now - *started_ >= token_.lifetime) {
    failed_ = refusal_ == DisconnectCause::kNoAnswer ? DisconnectCause::kTokenExpired : refusal_;
  } else if (now - step_started_ + waited_[server_index_] >= token_.terms.timeout()) {
    give_up_on_server(DisconnectCause::kNoAnswer, now, sink);
  } else if (!challenge_ && given_up_.size() > 1 &&
             now - step_started_ >= kFirstTurn + waited_[server_index_]) {
    try_next_server(now, sink);
  } else if (now - last_sent_ >= kResendInterval) {
    send_handshake(now, sink);
  }
}

void SecureClient::close(DatagramSink& sink) {
  // The server may have accepted our response already, and should not hold a place for us.
  if (state() == State::kResponding) session_ = make_session(last_sent_);
  if (session_) {
    session_->close(sink);
  } else if (!failed_) {
    failed_ = DisconnectCause::kClosedHere;
  }
}

SecureClient::State SecureClient::state() const {
  if (ended()) return State::kDisconnected;
  if (session_) return State::kConnected;
  return challenge_ ? State::kResponding : State::kRequesting;
}

std::optional<Reject> SecureClient::receive_handshake(ByteView datagram, Instant now,
                                                      DatagramSink& sink) {
  const auto packet = read_packet(datagram);
  if (!packet) return Reject::kMalformed;
  const PacketType type = packet->type;
  const bool opens_session = type == PacketType::kKeepAlive || type == PacketType::kDisconnect;
  const bool next_step = challenge_ ? opens_session : type == PacketType::kChallenge;
  if (!started_ || failed_ ||
      !(next_step || type == PacketType::kDenied || type == PacketType::kReason)) {
    return Reject::kUnexpected;
  }
  Challenge body{};
  if (!open_packet(*packet, token_.terms.server_to_client, body)) return Reject::kForged;

  if (opens_session) {
    session_ = make_session(now);
    session_->receive(datagram, now);
    session_->update(now, sink);  // Its first keep-alive confirms the connection.
  } else if (type == PacketType::kChallenge) {
    challenge_ = body;
    waited_[server_index_] = {};
    step_started_ = now;
    send_handshake(now, sink);
  } else {
    give_up_on_server(type == PacketType::kReason ? read_reason(body[0]) : DisconnectCause::kDenied,
                      now, sink);
  }
  return std::nullopt;
}

void SecureClient::send_handshake(Instant now, DatagramSink& sink) {
  last_sent_ = now;
  if (!challenge_) {
    sink.send(server(), token_.request);
    return;
  }
  DatagramBuffer buffer;
  sink.send(server(), seal_packet(PacketType::kResponse, next_sequence_++, *challenge_,
                                  token_.terms.client_to_server, buffer));
}

// One that has said why is believed over those that said nothing.
void SecureClient::give_up_on_server(DisconnectCause cause, Instant now, DatagramSink& sink) {
  given_up_[server_index_] = true;
  if (cause != DisconnectCause::kNoAnswer) refusal_ = cause;
  if (std::ranges::count(given_up_, false) > 0) return try_next_server(now, sink);
  failed_ = refusal_;
}

void SecureClient::try_next_server(Instant now, DatagramSink& sink) {
  waited_[server_index_] += now - step_started_;
  do {
    server_index_ = (server_index_ + 1) % given_up_.size();
  } while (given_up_[server_index_]);
  challenge_.reset();
  step_started_ = now;
  send_handshake(now, sink);
}

Session SecureClient::make_session(Instant now) const {
  return Session({.peer = server(),
                  .send_key = token_.terms.client_to_server,
                  .receive_key = token_.terms.server_to_client,
                  .timeout = token_.terms.timeout(),
                  .first_sequence = next_sequence_,
                  .is_client = true,
                  .confirmed = true},
                 now);
}

}  // namespace posewire::net
