#pragma once

#include <posewire/client.h>
#include <posewire/room_options.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "server/host/secure_host.h"
#include "server/host/tick_schedule.h"
#include "tools/simulate/link.h"

namespace posewire::sim {

// How long to wait when a client's display is `left` short of a time. A playout clock runs at most
// a quarter fast, so a series of such steps closes in on that time without passing it.
constexpr Duration safe_step_toward(Duration left) {
  return left * 3 / 4 + Duration(2);
}

// A real room and real SDK clients, with real packets and encryption, on simulated links and in
// virtual time. The same calls give the same result every time.
//
// Its clock is the room's, until a long stall leaves that behind: tick n happens at n over the tick
// rate. At one moment, datagrams arrive first, then scheduled actions run, then the room ticks,
// then clients draw their frames.
class World : private net::DatagramSink {
 public:
  struct Setup {
    RoomOptions room;
    RoomTime start;
    std::uint64_t seed = 1;
    wire::Abilities abilities;   // The server's.
    std::vector<Outage> stalls;  // In which the server does not run.
    Duration tick_cost{0};       // The least time from one tick to the next.
  };

  struct PeerSetup {
    std::string name;
    Role role = Role::kOwner;
    ClientOptions client;
    LinkSettings link;  // Of each direction.
    int frames_per_second = 60;
    // How much longer or shorter each frame may be, at random. With none, frames keep in step with
    // the room's clock, and on a steady link they show the same few points between ticks for ever.
    Duration frame_jitter{};
    // In which it does not run. One that has any reconnects whenever its connection is lost.
    std::vector<Outage> sleeps;
    std::vector<RoomTime> rebinds;  // When its port changes.
  };

  struct Peer {
    std::string name;
    net::Address address;
    Link up;
    Link down;
    std::optional<Client> client;
    int frames_per_second = 60;  // 0 stops its updates, as in a game that hangs.
    RoomTime last_frame;
    Duration frame_jitter{};
    Duration frame_excess{};  // Of the frame after `last_frame`.
    std::mt19937 frame_random;
    std::vector<Outage> sleeps;
  };

  explicit World(const Setup& setup);
  ~World() override;
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  RoomTime now() const { return now_; }
  static Instant instant_of(RoomTime time) { return Instant(time.time_since_epoch()); }
  Duration time_lost() const {
    return schedule_.start().time_since_epoch();
  }  // By the room's clock.
  host::RoomHost& host() { return host_.host(); }
  room::Room& room() { return host().room(); }

  // The peer starts to connect at once.
  Result<Peer*> join(PeerSetup setup);
  std::span<const std::unique_ptr<Peer>> peers() const { return peers_; }
  // An update between its frames.
  void update(Peer& peer) { update(peer, false); }

  void at(RoomTime time, std::function<void()> action);
  // Runs everything up to and including that moment.
  void run_until(RoomTime end);
  void run_for(Duration duration) { run_until(now_ + duration); }

  std::function<void(room::Room&)> before_tick;
  std::function<void(const room::Room&)> after_tick;  // While its events can be read.
  // After each update of a client, whose events must be read now or never.
  std::function<void(Peer&, bool is_frame)> after_update;

 private:
  void send(const net::Address& to, ByteView datagram) override;
  net::UnixTime unix_time() const;
  Result<Token> token_for(const std::string& name, Role role) const;
  RoomTime next_tick();
  void run_tick();
  RoomTime next_frame(const Peer& peer) const;
  RoomTime next_moment();
  void draw_frame(Peer& peer);
  void deliver();
  void update(Peer& peer, bool is_frame);
  void run_moment();

  RoomTime now_;
  std::uint64_t seed_;
  Key key_;
  host::SecureHost host_;
  host::TickSchedule schedule_;
  std::vector<Outage> stalls_;
  Duration tick_cost_;
  RoomTime busy_until_ = RoomTime::min();
  std::multimap<RoomTime, std::function<void()>> actions_;
  std::vector<std::unique_ptr<Peer>> peers_;
};

}  // namespace posewire::sim
