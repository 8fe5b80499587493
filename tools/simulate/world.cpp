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
  return net::Address::ipv4(
      {127, 1, static_cast<std::uint8_t>(index >> 8), static_cast<std::uint8_t>(index)}, 1);
}

// What is on its way to the old port is lost.
void rebind(World::Peer& peer) {
  peer.address =
      peer.address.with_port(static_cast<std::uint16_t>(peer.address.port() % 65535 + 1));
  peer.down.drop_all();
}

RoomTime time_of(Instant instant) {
  return RoomTime(instant.time_since_epoch());
}

// The first moment from `time` on that is in none of them.
RoomTime first_outside(std::span<const Outage> pauses, RoomTime time) {
  const auto covers = [&](const Outage& pause) {
    return time >= time_of(pause.from) && time < time_of(pause.to);
  };
  for (auto pause = pauses.begin(); (pause = std::ranges::find_if(pauses, covers)) != pauses.end();)
    time = time_of(pause->to);
  return time;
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
            *this),
      schedule_(TickRate(setup.room.tick_rate), Instant()),
      stalls_(setup.stalls),
      tick_cost_(setup.tick_cost) {}

// A client says goodbye as it is destroyed, so it must go before its link.
World::~World() {
  for (const auto& peer : peers_) peer->client.reset();
}

net::UnixTime World::unix_time() const {
  constexpr std::chrono::years kSinceEpoch(50);
  return net::UnixTime(std::chrono::floor<std::chrono::milliseconds>(now_.time_since_epoch()) +
                       kSinceEpoch);
}

Result<Token> World::token_for(const std::string& name, Role role) const {
  return issue_token(key_, {.server = server_address().to_string(),
                            .room = std::string(kRoomName),
                            .name = name,
                            .role = role,
                            .issued_at = unix_time().time_since_epoch().count()});
}

Result<World::Peer*> World::join(PeerSetup setup) {
  if (const Status valid = check(setup.link); !valid) return valid.error();
  if (peers_.size() == 2 * limits::kViewers) {
    return make_error(ErrorCode::kLimit, "the simulation is at its limit of {} viewers",
                      peers_.size());
  }
  const Result<Token> token = token_for(setup.name, setup.role);
  if (!token) return token.error();
  const std::uint64_t seed = seed_ * 0x10000 + 2 * peers_.size();
  auto peer = std::make_unique<Peer>(Peer{
      setup.name, peer_address(peers_.size()), Link(setup.link, seed), Link(setup.link, seed + 1),
      std::nullopt, setup.frames_per_second, now_ - Duration(1), setup.frame_jitter});
  setup.client.send = [this, link = &peer->up](ByteView datagram) {
    link->send(datagram, instant_of(now_));
  };
  peer->sleeps = std::move(setup.sleeps);
  if (!peer->sleeps.empty()) {
    setup.client.fresh_token = [this, &self = *peer, role = setup.role] {
      rebind(self);
      return *token_for(self.name, role);
    };
  }
  Result<Client> client = Client::connect(*token, std::move(setup.client));
  if (!client) return client.error();
  peer->client = *std::move(client);
  Peer& joined = *peers_.emplace_back(std::move(peer));
  for (const RoomTime time : setup.rebinds) at(time, [&joined] { rebind(joined); });
  update(joined, false);
  return &joined;
}

void World::send(const net::Address& to, ByteView datagram) {
  Peer& peer = *peers_[std::size_t{to.host()[2]} << 8 | to.host()[3]];
  if (peer.address == to) peer.down.send(datagram, instant_of(now_));
}

void World::at(RoomTime time, std::function<void()> action) {
  actions_.emplace(std::max(time, now_), std::move(action));
}

void World::update(Peer& peer, bool is_frame) {
  if (!peer.client || first_outside(peer.sleeps, now_) != now_) return;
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

RoomTime World::next_tick() {
  return first_outside(stalls_,
                       std::max({time_of(schedule_.due(room().tick())), busy_until_, now_}));
}

void World::run_tick() {
  if (before_tick) before_tick(room());
  host_.tick(instant_of(now_), unix_time(), after_tick);
  busy_until_ = now_ + tick_cost_;
  schedule_.slip_if_far_behind(room().tick(), instant_of(busy_until_));
  deliver();
}

RoomTime World::next_moment() {
  RoomTime next = next_tick();
  if (!actions_.empty()) next = std::min(next, actions_.begin()->first);
  for (const auto& peer : peers_) {
    next = std::min(next, next_frame(*peer));
    if (const auto due = peer->down.next_delivery()) next = std::min(next, time_of(*due));
    if (const auto due = peer->up.next_delivery())
      next = std::min(next, first_outside(stalls_, std::max(time_of(*due), now_)));
  }
  return std::max(next, now_);
}

void World::deliver() {
  const Instant now = instant_of(now_);
  const bool is_stalled = first_outside(stalls_, now_) != now_;
  for (const auto& peer : peers_) {
    for (bool answered = true; answered;) {
      answered = false;
      while (const auto datagram = is_stalled ? std::nullopt : peer->up.receive(now))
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
  if (next_tick() <= now_) run_tick();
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
