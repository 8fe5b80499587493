// A game server with a room inside it judges a shot that a lagging player took at a runner.
//
//   example_validate_shot examples/assets/hero.mc3.xml
//
// So that it runs by itself, the player is in the same process, behind a pretend network with a
// round trip of 200 ms, and the clock is a counter.
#include <posewire/client.h>
#include <posewire/server.h>

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <deque>
#include <iostream>
#include <utility>
#include <vector>

using namespace posewire;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Datagram = std::vector<std::uint8_t>;

// One direction of the game's own transport.
template <typename Message>
class Wire {
 public:
  void send(Message message, Clock::time_point now) {
    on_the_way_.emplace_back(now + 100ms, std::move(message));
  }
  std::optional<Message> receive(Clock::time_point now) {
    if (on_the_way_.empty() || on_the_way_.front().first > now) return std::nullopt;
    Message message = std::move(on_the_way_.front().second);
    on_the_way_.pop_front();
    return message;
  }

 private:
  std::deque<std::pair<Clock::time_point, Message>> on_the_way_;
};

// The game's own message. `time` is all that it needs from Posewire.
struct Shot {
  Position origin;
  Vec3 direction;
  double time = 0;
};

void check(const Status& status) {
  if (status) return;
  std::cerr << status.error().message << '\n';
  std::exit(1);
}

template <typename Value>
Value checked(Result<Value> result) {
  if (!result) check(result.error());
  return *std::move(result);
}

// The player fires from 10 m away at the head on the screen.
Shot aim_at_head(const Character& runner, double drawn_at) {
  const Position head = runner.world_pose()[runner.find_joint("Head").value()].position;
  return {{head.x - 10, head.y, head.z}, {1, 0, 0}, drawn_at};
}

std::string describe(const Outcome& outcome) {
  if (outcome.refusal) return outcome.refusal->message;
  return outcome.hit ? "hit " + outcome.hit->character + "'s " + outcome.hit->joint : "missed";
}

bool judge(const Server& server, const Shot& shot) {
  const Outcome now = server.raycast({shot.origin, shot.direction});
  const Outcome then = server.raycast({.origin = shot.origin,
                                       .direction = shot.direction,
                                       .viewer = "player",
                                       .drawn_at = shot.time});
  std::cout << "The player was " << std::lround((server.time() - shot.time) * 1000)
            << " ms behind.\nAgainst the present, the shot " << describe(now)
            << ".\nAgainst what the player drew, it " << describe(then) << ".\n";
  return then.hit.has_value();
}

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): results are checked first.
  if (argc != 2) {
    std::cerr << "usage: example_validate_shot HERO-FILE\n";
    return 2;
  }
  Clock::time_point now;
  Wire<Datagram> down;
  Wire<Datagram> up;
  Wire<Shot> shots;
  constexpr PeerId kPlayer = 1;

  Server server = checked(Server::create({.send = [&](PeerId /*peer*/, auto bytes) {
    down.send({bytes.begin(), bytes.end()}, now);
  }}));
  check(server.apply(Load{.name = "hero", .path = argv[1]}));
  check(server.apply(Spawn{.character = "runner", .rig = "hero"}));
  check(server.apply(Play{.character = "runner", .clip = "hero/Run"}));
  Client player = checked(
      Client::connect(checked(server.issue_token("player")),
                      {.send = [&](auto bytes) { up.send({bytes.begin(), bytes.end()}, now); }}));

  for (int tick = 0; tick < 300; ++tick, now += std::chrono::nanoseconds(1s) / 30) {
    // The game server's frame.
    while (const auto datagram = up.receive(now)) server.receive(kPlayer, *datagram, now);
    check(server.apply(Move{"runner", Position{0, 0, 4 * server.time()}}));
    server.tick(now);
    if (const auto shot = shots.receive(now)) return judge(server, *shot) ? 0 : 1;

    // The player's frame.
    while (const auto datagram = down.receive(now)) player.receive(*datagram);
    player.update(now);
    const std::optional<Character> runner = player.find("runner");
    if (runner && tick >= 90) shots.send(aim_at_head(*runner, player.time()), now);
  }
  std::cerr << "the player never saw the runner\n";
  return 1;
}
