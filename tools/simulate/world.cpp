#include "tools/simulate/world.h"

#include <posewire/token.h>

#include <algorithm>
#include <utility>

#include "common/base/error.h"

namespace posewire::sim {
namespace {

constexpr std::string_view kRoomName = "simulated";
// Enough to know the truth of whatever a far character on a slow link is showing.
constexpr Duration kExtraHistory = std::chrono::seconds(3);

// Nothing is ever sent to these; they only tell the peers apart.
net::Address server_address() {
  return net::Address::ipv4({127, 0, 0, 1}, 1);
}

net::Address peer_address(std::size_t index) {
  return net::Address::ipv4({127, 0, 0, 2}, static_cast<std::uint16_t>(index + 1));
}

RoomTime time_of(Instant instant) {
  return RoomTime(instant.time_since_epoch());
}

}  // namespace

World::World(const Setup& setup)
    : now_(setup.start),
      seed_(setup.seed),
      key_(generate_key()),
      host_({.host = {.options = setup.room,
                      .first_tick = TickRate(setup.room.tick_rate).at_or_after(setup.start),
                      .extra_history = kExtraHistory,
                      .abilities = setup.abilities},
             .room = std::string(kRoomName),
             .key = key_,
             .addresses = {server_address()},
             .started = unix_time()},
            *this) {}

// A client says goodbye as it is destroyed, so it must go before its link.
World::~World() {
  for (const auto& peer : peers_) peer->client.reset();
}

net::UnixTime World::unix_time() const {
  constexpr std::chrono::years kSinceEpoch(50);
  return net::UnixTime(std::chrono::floor<std::chrono::milliseconds>(now_.time_since_epoch()) +
                       kSinceEpoch);
}

Result<World::Peer*> World::join(PeerSetup setup) {
  if (const Status valid = check(setup.link); !valid) return valid.error();
  if (peers_.size() == 2 * limits::kViewers) {
    return make_error(ErrorCode::kLimit, "the simulation is at its limit of {} viewers",
                      peers_.size());
  }
  const Result<Token> token =
      issue_token(key_, {.server = server_address().to_string(),
                         .room = std::string(kRoomName),
                         .name = setup.name,
                         .role = setup.role,
                         .issued_at = unix_time().time_since_epoch().count()});
  if (!token) return token.error();
  const std::uint64_t seed = seed_ * 0x10000 + 2 * peers_.size();
  auto peer = std::make_unique<Peer>(Peer{
      setup.name, peer_address(peers_.size()), Link(setup.link, seed), Link(setup.link, seed + 1),
      std::nullopt, setup.frames_per_second, now_ - Duration(1), setup.frame_jitter});
  setup.client.send = [this, link = &peer->up](ByteView datagram) {
    link->send(datagram, instant_of(now_));
  };
  Result<Client> client = Client::connect(*token, std::move(setup.client));
  if (!client) return client.error();
  peer->client = *std::move(client);
  Peer& joined = *peers_.emplace_back(std::move(peer));
  update(joined, false);
  return &joined;
}

void World::send(const net::Address& to, ByteView datagram) {
  peers_[to.port() - 1U]->down.send(datagram, instant_of(now_));
}

void World::at(RoomTime time, std::function<void()> action) {
  actions_.emplace(std::max(time, now_), std::move(action));
}

void World::update(Peer& peer, bool is_frame) {
  if (!peer.client) return;
  peer.client->update(instant_of(now_));
  if (after_update) after_update(peer, is_frame);
}

RoomTime World::next_frame(const Peer& peer) const {
  if (peer.frames_per_second == 0 || !peer.client) return kNever;
  const TickRate frames(peer.frames_per_second);
  if (peer.frame_jitter > Duration(0))
    return peer.last_frame + frames.interval() + peer.frame_excess;
  return frames.time_of(frames.at_or_before(std::max(peer.last_frame, now_ - Duration(1))) + 1);
}

void World::draw_frame(Peer& peer) {
  peer.last_frame = now_;
  // The standard fixes the generator's output, but not that of its distributions.
  const auto bits = static_cast<Duration::rep>(peer.frame_random());
  peer.frame_excess = Duration(bits % (2 * peer.frame_jitter.count() + 1)) - peer.frame_jitter;
  update(peer, true);
}

RoomTime World::next_moment() {
  RoomTime next = room().time();
  if (!actions_.empty()) next = std::min(next, actions_.begin()->first);
  for (const auto& peer : peers_) {
    next = std::min(next, next_frame(*peer));
    for (const Link* link : {&peer->up, &peer->down}) {
      if (const auto due = link->next_delivery()) next = std::min(next, time_of(*due));
    }
  }
  return std::max(next, now_);
}

void World::deliver() {
  const Instant now = instant_of(now_);
  for (const auto& peer : peers_) {
    for (bool answered = true; answered;) {
      answered = false;
      while (const auto datagram = peer->up.receive(now))
        host_.receive(peer->address, *datagram, now, unix_time());
      while (const auto datagram = peer->down.receive(now)) {
        if (!peer->client) continue;
        peer->client->receive(*datagram);
        // A game that is connecting has nothing to draw, and does not wait for a frame.
        answered =
            peer->frames_per_second != 0 && peer->client->state() == ConnectionState::kConnecting;
      }
      if (answered) update(*peer, false);
    }
  }
}

void World::run_moment() {
  deliver();
  while (!actions_.empty() && actions_.begin()->first <= now_) {
    actions_.extract(actions_.begin()).mapped()();
    deliver();
  }
  if (room().time() <= now_) {
    if (before_tick) before_tick(room());
    host_.tick(instant_of(now_), unix_time(), after_tick);
    deliver();
  }
  for (const auto& peer : peers_) {
    if (next_frame(*peer) <= now_) draw_frame(*peer);
  }
}

void World::run_until(RoomTime end) {
  for (RoomTime next = next_moment(); next <= end; next = next_moment()) {
    now_ = next;
    run_moment();
  }
  now_ = std::max(now_, end);
}

}  // namespace posewire::sim
