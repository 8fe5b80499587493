#include "common/net/secure/session.h"

#include "common/net/byte_io.h"
#include "common/net/secure/sealed_packet.h"

namespace posewire::net {
namespace {

constexpr Duration kUnconfirmedKeepAliveInterval = std::chrono::milliseconds(100);
constexpr int kDisconnectRepeats = 10;

}  // namespace

std::string_view describe(DisconnectCause cause) {
  switch (cause) {
    case DisconnectCause::kClosedHere: return "the connection was closed at this end";
    case DisconnectCause::kClosedByPeer: return "the other end closed the connection";
    case DisconnectCause::kTimedOut: return "the connection timed out";
    case DisconnectCause::kDenied: return "the server is full, or does not admit this token's room";
    case DisconnectCause::kNoAnswer:
      return "the server did not answer: it is unreachable, or the token is used, expired, older "
             "than the server, or made for another key or address";
    case DisconnectCause::kTokenExpired: return "the token expired before the server accepted it";
  }
  return "the connection ended";
}

Session::Session(const Setup& setup, Instant now)
    : state_{.setup = setup, .next_sequence = setup.first_sequence, .last_received = now} {}

Session::Session(Session&& other) noexcept : state_(other.state_) {
  other.end(DisconnectCause::kClosedHere);
}

Session& Session::operator=(Session&& other) noexcept {
  if (this != &other) {
    state_ = other.state_;
    other.end(DisconnectCause::kClosedHere);
  }
  return *this;
}

Session::~Session() {
  end(DisconnectCause::kClosedHere);
}

Session::Received Session::receive(ByteView datagram, Instant now) {
  const bool is_request = !datagram.empty() && datagram[0] == 0;
  if (state_.ended || is_request) return {.reject = Reject::kUnexpected};
  const auto packet = read_packet(datagram);
  if (!packet) return {.reject = Reject::kMalformed};
  if (packet->type < PacketType::kKeepAlive) return {.reject = Reject::kUnexpected};
  if (!state_.replay_window.is_fresh(packet->sequence)) return {.reject = Reject::kReplayed};
  const auto body = open_packet(*packet, state_.setup.receive_key, opened_);
  if (!body) return {.reject = Reject::kForged};

  // Only now: a forged sequence number must not move the window.
  state_.replay_window.add(packet->sequence);
  state_.last_received = now;
  state_.bytes_received += datagram.size();
  state_.setup.confirmed = true;
  if (packet->type == PacketType::kDisconnect) end(DisconnectCause::kClosedByPeer);
  return {.payload = packet->type == PacketType::kPayload ? *body : ByteView()};
}

std::size_t Session::send(ByteView payload, Instant now, DatagramSink& sink) {
  if (state_.ended || payload.empty() || payload.size() > kMaxPayloadBytes) return 0;
  const std::uint64_t before = state_.bytes_sent;
  // A client drops payloads until a keep-alive has told it that it is connected.
  if (!confirmed()) send_keep_alive(sink);
  DatagramBuffer buffer;
  emit(seal_packet(PacketType::kPayload, state_.next_sequence++, payload, state_.setup.send_key,
                   buffer),
       sink);
  state_.last_sent = now;
  return state_.bytes_sent - before;
}

void Session::update(Instant now, DatagramSink& sink) {
  if (state_.ended) return;
  const Duration interval = confirmed() ? kKeepAliveInterval : kUnconfirmedKeepAliveInterval;
  if (now - state_.last_received >= state_.setup.timeout) {
    end(DisconnectCause::kTimedOut);
  } else if (!state_.last_sent || now - *state_.last_sent >= interval) {
    send_keep_alive(sink);
    state_.last_sent = now;
  }
}

void Session::close(DatagramSink& sink) {
  if (state_.ended) return;
  DatagramBuffer buffer;
  for (int i = 0; i < kDisconnectRepeats; ++i) {
    emit(seal_packet(PacketType::kDisconnect, state_.next_sequence++, {}, state_.setup.send_key,
                     buffer),
         sink);
  }
  end(DisconnectCause::kClosedHere);
}

void Session::send_keep_alive(DatagramSink& sink) {
  std::array<std::uint8_t, kKeepAliveBytes> body{};
  ByteWriter writer(body);
  writer.integer(state_.setup.slot);
  writer.integer(state_.setup.slots);
  DatagramBuffer buffer;
  emit(seal_packet(PacketType::kKeepAlive, state_.next_sequence++, body, state_.setup.send_key,
                   buffer),
       sink);
}

void Session::emit(ByteView datagram, DatagramSink& sink) {
  state_.bytes_sent += datagram.size();
  sink.send(peer(), datagram);
}

void Session::end(DisconnectCause cause) {
  state_.ended = cause;
  wipe(state_.setup.send_key);
  wipe(state_.setup.receive_key);
}

}  // namespace posewire::net
