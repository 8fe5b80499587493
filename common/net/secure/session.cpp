#include "common/net/secure/session.h"

#include <algorithm>
#include "common/net/byte_io.h"
#include "common/net/secure/sealed_packet.h"

namespace posewire::net {
namespace {

constexpr Duration kUnconfirmedKeepAliveInterval = std::chrono::milliseconds(100);
constexpr int kDisconnectRepeats = 10;

// A client probes once a keep-alive is well overdue. A server moves a connection only when it has
// missed one too, so that someone who races copies of a live client's probes gains nothing.
constexpr Duration kProbeAfter = std::chrono::milliseconds(400);
constexpr Duration kProbeInterval = std::chrono::milliseconds(100);
constexpr Duration kOldPathSilence = std::chrono::milliseconds(300);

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
    case DisconnectCause::kServerFull: return "the server is full";
    case DisconnectCause::kUnknownRoom: return "the server has no room of the name in the token";
    case DisconnectCause::kShuttingDown: return "the server is shutting down";
    case DisconnectCause::kServerRestarted:
      return "the token is older than the server: that has restarted, or the issuer's clock is "
             "behind";
    case DisconnectCause::kIssuerAhead:
      return "the clock of the token's issuer is over five minutes ahead of the server's";
  }
  return "the connection ended";
}

Session::Session(const Setup& setup, Instant now)
    : state_{.setup = setup,
             .next_sequence = setup.first_sequence,
             .last_received = now,
             .route = route_id_of(setup.is_client ? setup.send_key : setup.receive_key)} {}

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

// An end that has sent nothing for this long has been given up on, whatever still waits to be read.
bool Session::has_lapsed(Instant now) const {
  return state_.last_sent && now - *state_.last_sent >= state_.setup.timeout;
}

std::optional<Reject> Session::open(const SealedPacket& packet, ByteView& body) {
  if (!state_.replay_window.is_fresh(packet.sequence)) return Reject::kReplayed;
  const auto opened = open_packet(packet, state_.setup.receive_key, opened_);
  if (!opened) return Reject::kForged;
  // Only now: a forged sequence number must not move the window.
  state_.replay_window.add(packet.sequence);
  body = *opened;
  return std::nullopt;
}

Session::Received Session::receive(ByteView datagram, Instant now) {
  if (!state_.ended && state_.setup.is_client && has_lapsed(now)) end(DisconnectCause::kTimedOut);
  const bool is_request = !datagram.empty() && datagram[0] == 0;
  if (state_.ended || is_request) return {.reject = Reject::kUnexpected};
  const auto packet = read_packet(datagram);
  if (!packet) return {.reject = Reject::kMalformed};
  const bool is_challenge = packet->type == PacketType::kPathChallenge && state_.setup.is_client;
  if (!is_challenge &&
      (packet->type < PacketType::kKeepAlive || packet->type > PacketType::kDisconnect))
    return {.reject = Reject::kUnexpected};
  ByteView body;
  if (const auto reject = open(*packet, body)) return {.reject = reject};

  state_.bytes_received += datagram.size();
  if (is_challenge) {
    std::ranges::copy(body, state_.nonce.begin());
    state_.next_probe = now;
    return {};
  }
  state_.last_received = now;
  state_.next_probe.reset();
  state_.setup.confirmed = true;
  if (packet->type == PacketType::kDisconnect) end(DisconnectCause::kClosedByPeer);
  return {.payload = packet->type == PacketType::kPayload ? body : ByteView()};
}

std::optional<Reject> Session::receive_probe(const Address& from, ByteView datagram, Instant now,
                                             DatagramSink& sink) {
  const auto packet = read_packet(datagram);
  if (state_.ended || !packet || packet->type != PacketType::kProbe) return Reject::kUnexpected;
  ByteView echo;
  if (const auto reject = open(*packet, echo)) return reject;
  if (from == peer() || now - state_.last_received < kOldPathSilence) return std::nullopt;

  if (from == state_.challenged && std::ranges::equal(echo, state_.nonce)) {
    state_.setup.peer = from;
    state_.challenged.reset();
    state_.last_received = now;
    return std::nullopt;
  }
  // A repeated probe gets the same challenge, so that an answer to any copy is good. It is no
  // larger than the probe, and nothing else goes there until it is answered.
  if (from != state_.challenged) fill_random(state_.nonce);
  state_.challenged = from;
  DatagramBuffer buffer;
  sink.send(from, seal_packet(PacketType::kPathChallenge, state_.next_sequence++, state_.nonce,
                              state_.setup.send_key, buffer));
  return std::nullopt;
}

void Session::send_probe(Instant now, DatagramSink& sink) {
  DatagramBuffer buffer;
  const std::size_t sealed = seal_packet(PacketType::kProbe, state_.next_sequence++, state_.nonce,
                                         state_.setup.send_key, buffer)
                                 .size();
  std::ranges::copy(state_.route, std::span(buffer).subspan(sealed).begin());
  emit(ByteView(buffer).first(sealed + sizeof(RouteId)), sink);
  state_.next_probe = now + kProbeInterval;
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
  if (now - state_.last_received >= state_.setup.timeout ||
      (state_.setup.is_client && has_lapsed(now)))
    return end(DisconnectCause::kTimedOut);
  if (state_.setup.is_client &&
      now >= state_.next_probe.value_or(state_.last_received + kProbeAfter))
    send_probe(now, sink);
  if (!state_.last_sent || now - *state_.last_sent >= interval) {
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

void Session::peer_left() {
  if (!state_.ended) end(DisconnectCause::kClosedByPeer);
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
