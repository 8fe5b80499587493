#include "common/net/secure/secure_client.h"

namespace posewire::net {
namespace {

constexpr Duration kResendInterval = std::chrono::milliseconds(100);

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
    failed_ = DisconnectCause::kTokenExpired;
  } else if (now - step_started_ >= token_.terms.timeout()) {
    try_next_server(DisconnectCause::kNoAnswer, now, sink);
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
  if (!started_ || failed_ || !(next_step || type == PacketType::kDenied)) {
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
    step_started_ = now;
    send_handshake(now, sink);
  } else {
    try_next_server(DisconnectCause::kDenied, now, sink);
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

void SecureClient::try_next_server(DisconnectCause cause, Instant now, DatagramSink& sink) {
  if (server_index_ + 1 == token_.terms.servers.size()) {
    failed_ = cause;
    return;
  }
  ++server_index_;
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
                  .confirmed = true},
                 now);
}

}  // namespace posewire::net
