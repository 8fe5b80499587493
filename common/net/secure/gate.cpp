#include "common/net/secure/gate.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "common/net/secure/sealed_packet.h"
#include "common/net/secure/token_history.h"

namespace posewire::net {
namespace {

constexpr Duration kLongestHandshake = std::chrono::seconds(30);
constexpr Duration kSweepInterval = std::chrono::seconds(1);

// An issuer's clock may be this far ahead. Under the second, a client's retries outwait it.
constexpr std::chrono::milliseconds kGreatestSkew = std::chrono::minutes(5);
constexpr std::chrono::milliseconds kOutwaitedSkew{500};

// A token that is taken before its time may also be taken by a server that starts before then. So
// its session counts from a number that grows with the clock, faster than any session sends, and
// far above those of a session that counts from 0. No nonce is then used twice.
std::uint64_t first_sequence_for(const Identity& identity, UnixTime now) {
  if (identity.issued_at <= now) return 0;
  constexpr std::uint64_t kPacketsPerMillisecond = 1024;
  const auto elapsed =
      std::max<std::int64_t>((now - identity.issued_at + kGreatestSkew).count(), 0);
  return (std::uint64_t{1} << 40) + static_cast<std::uint64_t>(elapsed) * kPacketsPerMillisecond;
}

std::uint64_t seconds_of(UnixTime time) {
  return static_cast<std::uint64_t>(std::max<std::int64_t>(time.time_since_epoch().count(), 0)) /
         1000;
}

}  // namespace

class Gate::Impl {
 public:
  Impl(GateOptions options, UnixTime started)
      : options_(std::move(options)), started_(started), history_(options_.max_tokens) {}

  std::optional<Admission> receive(const Address& from, ByteView datagram, Instant now,
                                   UnixTime unix_time, DatagramSink& sink) {
    const Arrival arrival{from, datagram, now, unix_time, history_.expire(seconds_of(unix_time))};
    const bool is_request = !datagram.empty() && datagram[0] == 0;
    if (const auto reject = is_request ? on_request(arrival, sink) : on_response(arrival, sink)) {
      rejects_.add(*reject);
      return std::nullopt;
    }
    if (is_request) return std::nullopt;
    return admit(arrival, sink);
  }

  void release(ConnectionId id) {
    const auto node = connected_.extract(id);
    if (!node) return;
    connected_addresses_.erase(node.mapped().address);
    connected_clients_.erase(node.mapped().client_id);
    free_slots_.push_back(node.mapped().slot);
  }

  void move(ConnectionId id, const Address& to) {
    connected_addresses_.erase(std::exchange(connected_.at(id).address, to));
    connected_addresses_.insert(to);
  }

  void update(Instant now, UnixTime unix_time) {
    const std::uint64_t expired_through = history_.expire(seconds_of(unix_time));
    if (now < next_sweep_) return;
    next_sweep_ = now + kSweepInterval;
    std::erase_if(handshakes_, [&](const auto& entry) {
      return now >= entry.second.deadline || entry.second.token.expires <= expired_through;
    });
  }

  void set_addresses(std::vector<Address> addresses) { options_.addresses = std::move(addresses); }
  std::size_t connections() const { return connected_.size(); }
  const RejectCounts& rejects() const { return rejects_; }

 private:
  struct Arrival {
    const Address& from;
    ByteView datagram;
    Instant now;
    UnixTime unix_time;
    std::uint64_t expired_through;
  };

  struct Handshake {
    TokenHistory::Id token;
    std::uint64_t client_id = 0;
    ConnectionTerms terms;
    Identity identity;
    Challenge challenge{};
    Instant deadline;
  };

  struct Connected {
    Address address;
    std::uint64_t client_id = 0;
    std::uint32_t slot = 0;
  };

  std::optional<Reject> on_request(const Arrival& arrival, DatagramSink& sink) {
    OpenedRequest request = open_request(options_.key, arrival.datagram, arrival.expired_through);
    if (request.reject) return request.reject;
    auto identity = read_user_data(request.contents.user_data);
    if (!identity) return Reject::kTokenMalformed;
    if (const auto reject = check_token(request.contents, *identity, arrival)) {
      const Key& key = request.contents.terms.server_to_client;
      if (reject == Reject::kTokenBeforeStart)
        give_reason(DisconnectCause::kServerRestarted, key, arrival.from, sink);
      if (identity->issued_at > arrival.unix_time + kGreatestSkew &&
          reject == Reject::kTokenFromFuture)
        give_reason(DisconnectCause::kIssuerAhead, key, arrival.from, sink);
      return reject;
    }

    Handshake fresh{.token = {request.expires, request.tag},
                    .client_id = request.contents.client_id,
                    .terms = std::move(request.contents.terms),
                    .identity = std::move(*identity)};
    if (const auto reject = history_.claim(fresh.token, arrival.from)) return reject;
    if (const auto reject = deny_if_unwelcome(fresh, arrival.from, sink)) return reject;

    // A retry gets the same challenge again, so that a response to any copy of it is good.
    Handshake& handshake = handshakes_[arrival.from];
    if (handshake.token != fresh.token || arrival.now >= handshake.deadline) {
      fresh.challenge = seal_challenge(fresh.client_id, request.contents.user_data,
                                       next_challenge_++, challenge_key_);
      handshake = std::move(fresh);
    }
    handshake.deadline = arrival.now + std::min(handshake.terms.timeout(), kLongestHandshake);
    answer(PacketType::kChallenge, handshake.challenge, handshake, arrival.from, sink);
    return std::nullopt;
  }

  std::optional<Reject> check_token(const TokenContents& contents, const Identity& identity,
                                    const Arrival& arrival) const {
    const auto& servers = contents.terms.servers;
    if (std::ranges::find_first_of(servers, options_.addresses) == servers.end()) {
      return Reject::kTokenWrongServer;
    }
    // An earlier run of the server may have taken it.
    if (identity.issued_at < started_) return Reject::kTokenBeforeStart;
    const auto skew = identity.issued_at - arrival.unix_time;
    if (skew > kGreatestSkew || (skew.count() > 0 && skew < kOutwaitedSkew))
      return Reject::kTokenFromFuture;
    if (is_connected(arrival.from, contents.client_id)) return Reject::kAlreadyConnected;
    return std::nullopt;
  }

  std::optional<Reject> on_response(const Arrival& arrival, DatagramSink& sink) {
    const auto packet = read_packet(arrival.datagram);
    if (!packet) return Reject::kMalformed;
    const auto found = handshakes_.find(arrival.from);
    if (found == handshakes_.end() || arrival.now >= found->second.deadline) {
      return Reject::kUnknownSender;
    }
    if (packet->type != PacketType::kResponse) return Reject::kUnexpected;
    const Handshake& handshake = found->second;
    if (handshake.token.expires <= arrival.expired_through) return Reject::kTokenExpired;

    // Comparing is stricter than opening: a challenge that was sent elsewhere proves nothing.
    Challenge echo{};
    if (!open_packet(*packet, handshake.terms.client_to_server, echo) ||
        !same_challenge(echo, handshake.challenge)) {
      return Reject::kForged;
    }
    if (is_connected(arrival.from, handshake.client_id)) return Reject::kAlreadyConnected;
    return deny_if_unwelcome(handshake, arrival.from, sink);
  }

  Admission admit(const Arrival& arrival, DatagramSink& sink) {
    const Address& from = arrival.from;
    const Instant now = arrival.now;
    Handshake handshake = std::move(handshakes_.extract(from).mapped());
    history_.consume(handshake.token);
    auto slot = static_cast<std::uint32_t>(connected_.size());
    if (!free_slots_.empty()) {
      slot = free_slots_.back();
      free_slots_.pop_back();
    }
    const ConnectionId id = next_id_++;
    connected_[id] = {from, handshake.client_id, slot};
    connected_addresses_.insert(from);
    connected_clients_.insert(handshake.client_id);

    Session session({.peer = from,
                     .send_key = handshake.terms.server_to_client,
                     .receive_key = handshake.terms.client_to_server,
                     .timeout = handshake.terms.timeout(),
                     .first_sequence = first_sequence_for(handshake.identity, arrival.unix_time),
                     .slot = slot,
                     .slots = static_cast<std::uint32_t>(options_.max_connections)},
                    now);
    session.update(now, sink);  // Its first keep-alive tells the client that it is connected.
    return {id, std::move(handshake.identity), std::move(session)};
  }

  bool is_connected(const Address& address, std::uint64_t client_id) const {
    return connected_addresses_.contains(address) || connected_clients_.contains(client_id);
  }

  std::optional<Reject> deny_if_unwelcome(const Handshake& handshake, const Address& to,
                                          DatagramSink& sink) {
    const bool full = connected_.size() >= options_.max_connections;
    const std::optional<DisconnectCause> cause =
        options_.refuse ? options_.refuse(handshake.identity) : std::optional<DisconnectCause>();
    if (!full && !cause) return std::nullopt;
    // The second is for clients that know only the standard.
    give_reason(cause.value_or(DisconnectCause::kServerFull), handshake.terms.server_to_client, to,
                sink);
    answer(PacketType::kDenied, {}, handshake, to, sink);
    return full ? Reject::kServerFull : Reject::kNotAdmitted;
  }

  void give_reason(DisconnectCause cause, const Key& key, const Address& to, DatagramSink& sink) {
    const std::array body{static_cast<std::uint8_t>(cause)};
    DatagramBuffer buffer;
    sink.send(to, seal_packet(PacketType::kReason, next_answer_++, body, key, buffer));
  }

  void answer(PacketType type, ByteView body, const Handshake& handshake, const Address& to,
              DatagramSink& sink) {
    DatagramBuffer buffer;
    sink.send(to,
              seal_packet(type, next_answer_++, body, handshake.terms.server_to_client, buffer));
  }

  GateOptions options_;
  UnixTime started_;
  TokenHistory history_;
  RejectCounts rejects_;

  Key challenge_key_ = generate_key();
  std::uint64_t next_challenge_ = 0;
  // Answers share a key with the session to come, which counts from 0, so they count from 2^63.
  // The random start also keeps them apart from those of other servers that a token lists.
  std::uint64_t next_answer_ = std::uint64_t{1} << 63 | random_integer() >> 2;
  std::unordered_map<Address, Handshake> handshakes_;  // At most one for each token in the history.
  Instant next_sweep_ = Instant::min();

  ConnectionId next_id_ = 1;
  std::unordered_map<ConnectionId, Connected> connected_;
  std::unordered_set<Address> connected_addresses_;
  std::unordered_set<std::uint64_t> connected_clients_;
  std::vector<std::uint32_t> free_slots_;
};

Gate::Gate(GateOptions options, UnixTime started)
    : impl_(std::make_unique<Impl>(std::move(options), started)) {}
Gate::Gate(Gate&&) noexcept = default;
Gate& Gate::operator=(Gate&&) noexcept = default;
Gate::~Gate() = default;

std::optional<Admission> Gate::receive(const Address& from, ByteView datagram, Instant now,
                                       UnixTime unix_time, DatagramSink& sink) {
  return impl_->receive(from, datagram, now, unix_time, sink);
}

void Gate::release(ConnectionId id) {
  impl_->release(id);
}

void Gate::move(ConnectionId id, const Address& to) {
  impl_->move(id, to);
}

void Gate::update(Instant now, UnixTime unix_time) {
  impl_->update(now, unix_time);
}

void Gate::set_addresses(std::vector<Address> addresses) {
  impl_->set_addresses(std::move(addresses));
}

std::size_t Gate::connections() const {
  return impl_->connections();
}

const RejectCounts& Gate::rejects() const {
  return impl_->rejects();
}

}  // namespace posewire::net
