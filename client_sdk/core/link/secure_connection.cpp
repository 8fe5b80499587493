#include "client_sdk/core/link/secure_connection.h"

namespace posewire::sdk {

void SecureConnection::receive(const net::Address& from, ByteView datagram, Instant now) {
  const ByteView payload = secure_.receive(from, datagram, now, *sink_);
  if (!payload.empty()) connection_.receive(payload, now);
}

void SecureConnection::update(Instant now) {
  connection_.advance(now);
  transmit(now);
  secure_.update(now, *sink_);
  if (const std::optional<net::DisconnectCause> cause = secure_.ended()) {
    connection_.end({ErrorCode::kUnavailable, std::string(net::describe(*cause))});
  } else if (connection_.ended()) {
    secure_.close(*sink_);
  }
}

void SecureConnection::transmit(Instant now) {
  if (secure_.state() != net::SecureClient::State::kConnected) return;
  connection_.transmit(
      now, [this, &now](ByteView payload) { return secure_.send(payload, now, *sink_); });
}

void SecureConnection::close() {
  if (!secure_.ended()) secure_.close(*sink_);
  connection_.end(
      {ErrorCode::kUnavailable, std::string(net::describe(net::DisconnectCause::kClosedHere))});
}

ClientStats SecureConnection::stats() const {
  ClientStats stats = connection_.stats();
  stats.packets_rejected += secure_.rejects().total();
  if (const net::Session* session = secure_.session()) {
    stats.bytes_received = session->bytes_received();
    stats.bytes_sent = session->bytes_sent();
  }
  return stats;
}

}  // namespace posewire::sdk
