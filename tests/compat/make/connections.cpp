#include <posewire/clip_builder.h>

#include <cmath>

#include "server/content/json/batch_json.h"
#include "tests/compat/capture.h"
#include "tests/compat/make/make.h"
#include "tests/support/require.h"
#include "tools/simulate/link.h"

namespace posewire::compat {
namespace {

using namespace std::chrono_literals;

constexpr int kLastTick = 105;

// Bad enough for repairs, stale baselines, repeats and overtaking.
sim::LinkSettings rough_link() {
  return {.delay = 20ms, .jitter = 40ms, .loss = 0.1, .duplicate = 0.02};
}

std::string json_of(std::vector<Command> commands) {
  return test::require(json::to_json({std::move(commands)}));
}

// What the game does at a tick, with either client.
std::vector<Command> game_commands(int tick) {
  std::vector<Command> commands;
  switch (tick) {
    case 1: return opening_scene();
    case 30: commands = {Impulse{"doll", "j4", {3, 1, 0}, {0, 0.2F, 0}}}; break;
    case 40: commands = {Focus{.viewer = "ann", .character = "me"}}; break;
    case 45: commands = {Adjust{"Zoë", "slow", 0.3F, 0.4, 1.5, 0.6}}; break;
    case 55:
      commands = {Move{.character = "doll", .position = {{4, 2, 4}}, .teleport = true}};
      break;
    case 60: commands = {Hide{"ann", "doll"}, SetPose{.character = "Zoë", .weight = 0}}; break;
    case 70: commands = {Show{"ann", "doll"}, StopAll{"Zoë", {"slow"}}}; break;
    case 85: commands = {Despawn{"lamp"}}; break;
    default: break;
  }
  if (tick > 1 && tick < 50) {
    const float half_turn = 0.02F * static_cast<float>(tick);
    commands.emplace_back(Move{"me", Position{1 + 0.04 * tick, 0, 2},
                               Quat{0, std::sin(half_turn), 0, std::cos(half_turn)}});
  }
  return commands;
}

std::vector<Command> owner_commands(int tick) {
  switch (tick) {
    case 25: return {Play{.character = "me", .clip = "kit/run", .fade = 0.3, .group = "legs"}};
    case 35: return {Play{.character = "me", .clip = "kit/wave", .mask = {"j3"}}};
    case 50: return {Adjust{.character = "me", .track = "kit/run", .speed = 0.5}};
    case 52: return {Despawn{"Zoë"}};  // Refused.
    case 80: return {Stop{"me", "kit/run", 0.2}};
    default: return {};
  }
}

// With the owner's, these are every kind of command.
std::vector<Command> controller_commands(int tick) {
  ClipBuilder nod;
  nod.rotation("j2", 0, {}).rotation("j2", 0.4, {0.6F, 0, 0, 0.8F}).marker("down", 0.4);
  switch (tick) {
    case 20:
      return {Load{.name = "nod", .data = test::require(nod.build())},
              Spawn{.character = "guest", .rig = "kit/puppet", .position = {5, 0, 0}},
              Play{.character = "guest", .clip = "nod", .looped = true},
              SetShapes{"guest", {{.joint = "j0", .radius = 2}}}};
    case 40:
      return {Raycast{.origin = {5, 0, -10}, .direction = {0, 0, 1}, .ignore = {"me", "doll"}},
              Move{.character = "guest", .position = {{6, 0, 1}}},
              SetPose{"guest", {{"j4", Vec3{0, 0.2F, 0}}}, 1, 0.2},
              Drive{.character = "doll", .joints = {"j5"}, .kinematic = false},
              Impulse{"doll", "j5", {0, 0, 2}}};
    case 52: return {Despawn{"nobody"}};  // Refused.
    case 62: return {Hide{"ann", "guest"}, Focus{.viewer = "eve"}};
    case 66: return {Show{"ann", "guest"}, StopAll{"guest"}};
    case 92: return {Despawn{"guest"}};
    default: return owner_commands(tick);
  }
}

class CaptureMaker {
 public:
  CaptureMaker(Mode mode, const Bytes& kit)
      : hybrid_(mode == Mode::kHybrid),
        up_(rough_link(), hybrid_ ? 1 : 2),
        down_(rough_link(), hybrid_ ? 3 : 4),
        server_(kit, [this](ByteView payload, Instant now) { down_.send(payload, now); }),
        client_([this](ByteView payload, Instant now) { up_.send(payload, now); }, batch_of) {}

  Capture make() {
    run("server", "load");
    run("server", "connect", hybrid_ ? "controller" : "owner");
    run("client", "connect", hybrid_ ? "hybrid" : "joints");
    // The client's frames fall between the ticks, and it has a few more in which to hear goodbye.
    for (int tick = 0; tick <= kLastTick + 4; ++tick) {
      microseconds_ = (tick * 1'000'000 + 29) / 30;
      if (tick <= kLastTick) server_turn(tick);
      microseconds_ += 12'000;
      client_turn(tick);
    }
    return {steps_, server_.transcript(), client_.transcript()};
  }

 private:
  void run(const std::string& end, const std::string& action, const std::string& argument = {}) {
    // Through its line, so that the ends are given just what a replay will be.
    const Step step =
        Step::parse(steps_.emplace_back(Step{microseconds_, end, action, argument}.line()));
    server_.run(step);
    client_.run(step);
  }

  void deliver(sim::Link& link, const std::string& end) {
    while (const auto payload = link.receive(Step{microseconds_}.time())) {
      run(end, "receive", to_hex(*payload));
    }
  }

  void server_turn(int tick) {
    deliver(up_, "server");
    if (const auto commands = game_commands(tick); !commands.empty()) {
      run("server", "submit", json_of(commands));
    }
    run("server", "tick");
    if (tick > 0 && tick % 15 == 0) run("server", "look", "me");
    if (hybrid_ && (tick == 50 || tick == 75)) run("server", "look", "guest");
    if (tick == kLastTick) run("server", "close");
  }

  void client_turn(int tick) {
    deliver(down_, "client");
    const auto commands = hybrid_ ? controller_commands(tick) : owner_commands(tick);
    if (!commands.empty()) run("client", "send", json_of(commands));
    if (tick >= 55 && tick < 75) {
      const float reach = 0.01F * static_cast<float>(tick - 50);
      run("client", "stream",
          json_of({SetPose{"me", {{"j4", Vec3{reach, 0, 0}, Quat{0, 0, 0.6F, 0.8F}}}}}));
    }
    run("client", "update");
    if (tick >= 20 && tick < kLastTick && tick % 10 == 3) run("client", "look");
  }

  bool hybrid_;
  sim::Link up_;
  sim::Link down_;
  ServerEnd server_;
  ClientEnd client_;
  std::int64_t microseconds_ = 0;
  Lines steps_;
};

}  // namespace

Capture make_capture(Mode mode, const Bytes& kit) {
  return CaptureMaker(mode, kit).make();
}

}  // namespace posewire::compat
