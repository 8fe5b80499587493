// How the costs of rare, large events on a room's thread grow when the room is ten times the size.
// Each figure is the least of several runs, in processor time.
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ctime>

#include "common/net/channel/channel.h"
#include "common/protocol/negotiation.h"
#include "server/host/room_host.h"
#include "tests/support/require.h"
#include "tests/support/stage.h"

namespace posewire::test {
namespace {

double milliseconds_of(const std::function<void()>& work) {
  const std::clock_t before = std::clock();
  work();
  return 1e3 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC;
}

// A host whose viewers say hello and nothing more.
class Venue final : host::Connections {
 public:
  Venue() : host_({.options = {.max_characters = 20000, .max_viewers = 2000}}, *this) {
    require(room().load(test_pack()));
  }

  room::Room& room() { return host_.room(); }
  host::RoomHost& host() { return host_; }
  void tick() { host_.tick(now_ += room().rate().interval()); }

  // Ten for each player, who owns one and follows it. A larger crowd takes up more ground.
  void spawn_for(int players) {
    const double side = 100 * std::sqrt(players);
    for (int index = 0; index < 10 * players; ++index) {
      const std::string name = std::to_string(index);
      const double x = std::fmod(index * 0.7548776662, 1.0);
      const double z = std::fmod(index * 0.5698402910, 1.0);
      // The ground is a strip, so that the share of it that is near an edge stays the same.
      const double width = 1000;
      require(room().apply(Spawn{.character = name,
                                 .rig = "t",
                                 .owner = index < players ? name : "",
                                 .position = {x * width, 0, z * side * side / width},
                                 .when_owner_leaves = WhenOwnerLeaves::kDespawn}));
      require(room().apply(Play{.character = name, .clip = "t/swing"}));
      if (index < players) require(room().apply(Focus{.viewer = name, .character = name}));
    }
    tick();
  }

  void join(int players) {
    net::Channel client(net::ChannelOptions{});
    require(client.send(net::Stream::kRecords,
                        wire::encode(wire::ClientRecord(wire::make_hello({}, {})))));
    client.begin_packet(now_, std::nullopt);
    client.add_records();
    const ByteView hello = client.finish_packet().payload;
    for (int player = 0; player < players; ++player) {
      host_.connect(id_of(player), std::to_string(player), Role::kOwner, now_);
      host_.receive(id_of(player), hello, now_);
    }
    tick();
  }

  void leave(int players) {
    for (int player = 0; player < players; ++player) host_.disconnected(id_of(player));
    tick();
  }

 private:
  static net::ConnectionId id_of(int player) { return static_cast<net::ConnectionId>(player) + 1; }
  std::size_t send(net::ConnectionId /*to*/, ByteView payload, Instant /*now*/) override {
    return payload.size();
  }
  void close(net::ConnectionId /*connection*/, const Error& reason) override {
    require(Status(reason));
  }

  host::RoomHost host_;
  Instant now_;
};

double reload(int scale, bool changed) {
  Venue venue;
  venue.spawn_for(10);
  std::vector<std::shared_ptr<const room::AssetPack>> packs;
  for (int file = 0; file < 200 * scale; ++file) {
    const auto pack_to = [&](float end) {
      return require(room::prepare(
          {.name = fmt::format("file{}", file),
           .clips = {{"clip", std::make_shared<const anim::Clip>(slide(0, end, 1))}}}));
    };
    const auto first = pack_to(1);
    require(venue.room().load(first));
    packs.push_back(
        room::succeed(first, *pack_to(changed ? 2 : 1)));  // As the daemon's reloader does.
  }
  venue.tick();
  return milliseconds_of([&] {
    for (const auto& pack : packs) require(venue.room().load(pack));
  });
}

double refusals(int scale) {
  Venue venue;
  venue.spawn_for(100 * scale);
  return milliseconds_of([&] {
    for (int command = 0; command < 100 * scale; ++command) {
      if (venue.room().apply(Despawn{fmt::format("gone{}", command)}))
        throw std::logic_error("it was there");
    }
  });
}

// Level shots, at a time between two ticks. Most pass through the whole room.
double rays(int scale) {
  Venue venue;
  venue.spawn_for(100 * scale);
  for (int tick = 0; tick < 10; ++tick) venue.tick();
  const auto shooters = venue.room().characters();
  return milliseconds_of([&] {
    for (int ray = 0; ray < 1000 * scale; ++ray) {
      const room::Character& shooter = *shooters[static_cast<std::size_t>(ray) % shooters.size()];
      const auto angle = static_cast<float>(ray * 2.39996);
      venue.room().raycast({.origin = to_plain(shooter.root().position + glm::dvec3(0, 1.5, 0)),
                            .direction = {std::sin(angle), 0, std::cos(angle)},
                            .time = 0.25,
                            .ignore = {shooter.name()}});
    }
  });
}

// A host spreads a crowd's coming and going over several ticks, and the longest is what players
// feel.
double crowd(int scale, bool leaving) {
  Venue venue;
  const int players = 100 * scale;
  venue.spawn_for(players);
  const auto longest_tick = [&](const std::function<void()>& first) {
    constexpr int kTicksToSettle = 32;
    double longest = milliseconds_of(first);

    for (int tick = 0; tick < kTicksToSettle; ++tick)
      longest = std::max(longest, milliseconds_of([&] { venue.tick(); }));

    return longest;
  };
  const double joining = longest_tick([&] { venue.join(players); });
  return leaving ? longest_tick([&] { venue.leave(players); }) : joining;
}

// In a process of its own, so that no run finds the heap as an earlier one has grown it.
double measured_apart(const std::function<double()>& measure) {
  void* page =
      ::mmap(nullptr, sizeof(double), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) throw std::bad_alloc();
  const pid_t child = ::fork();
  if (child == 0) {
    *static_cast<double*>(page) = measure();
    std::_Exit(0);
  }
  int status = 0;
  if (child < 0 || ::waitpid(child, &status, 0) != child || status != 0)
    throw std::runtime_error("a run failed");
  const double result = *static_cast<double*>(page);
  ::munmap(page, sizeof(double));
  return result;
}

void print(std::string_view what, const std::function<double(int scale)>& measure) {
  double small = 1e9;
  double large = 1e9;
  for (int run = 0; run < 7; ++run) {
    small = std::min(small, measured_apart([&] { return measure(1); }));
    large = std::min(large, measured_apart([&] { return measure(10); }));
  }
  fmt::print("{:<52}{:>9.3f}{:>9.3f}{:>7.1f}\n", what, small, large, large / small);
  std::fflush(stdout);
}

}  // namespace
}  // namespace posewire::test

int main() try {
  using namespace posewire::test;
  fmt::print("{:<52}{:>9}{:>9}{:>7}\n", "", "ms", "x10", "ratio");
  std::fflush(stdout);
  print("reloading 200 unchanged files", [](int scale) { return reload(scale, false); });
  print("reloading 200 changed files", [](int scale) { return reload(scale, true); });
  print("100 commands for unknown names, 1,000 characters", refusals);
  print("1,000 rays among 1,000 characters", rays);
  print("100 players join 1,000 characters: the longest tick",
        [](int scale) { return crowd(scale, false); });
  print("they leave: the longest tick", [](int scale) { return crowd(scale, true); });
} catch (const std::exception& failure) {
  fmt::print(stderr, "{}\n", failure.what());
  return 1;
}
