// The embedded server, used only through the public headers.
#include <gmock/gmock.h>
#include <posewire/client.h>
#include <posewire/clip_builder.h>
#include <posewire/server.h>

#include <cmath>
#include <limits>
#include <map>
#include <thread>

#include "server/content/recording/replay.h"
#include "tests/support/files.h"

namespace posewire {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string kHero = "examples/assets/hero.mc3.xml";

template <typename Fallible>
std::string why(const Fallible& result) {
  return result ? "" : result.error().message;
}

double distance(const Position& a, const Position& b) {
  return std::hypot(a.x - b.x, a.y - b.y, a.z - b.z);
}

// At 20 ticks a second, with the hero "c", and a clip that takes its hips along x at 2 m/s.
class Embedded : public testing::Test {
 protected:
  void start(ServerOptions options = {}) {
    options.room.tick_rate = 20;
    server = *Server::create(std::move(options));
    ClipBuilder slide;
    slide.translation("Hips", 0, {0, 1, 0}).translation("Hips", 4, {8, 1, 0});
    apply(Load{.path = kHero});
    apply(Load{.name = "slide", .data = *slide.marker("step", 0.1, "left").build()});
    apply(Spawn{.character = "c", .rig = "hero"});
  }
  void start_with_peers(ServerOptions options = {}) {
    options.send = [this](PeerId peer, auto datagram) { clients.at(peer).receive(datagram); };
    start(std::move(options));
  }
  Client& join(PeerId peer, const Token& token, Mode mode = Mode::kJoints) {
    const auto send = [this, peer](auto datagram) {
      if (server) server->receive(peer, datagram, now);
    };
    return clients.emplace(peer, *Client::connect(token, {.mode = mode, .send = send}))
        .first->second;
  }

  void apply(const Command& command) { ASSERT_EQ(why(server->apply(command)), ""); }
  void run(int ticks) {
    for (int frame = 0; frame < 3 * ticks; ++frame) {
      now += 50'000'000ns / 3;
      if (server && frame % 3 == 0) server->tick(now);
      for (auto& [peer, client] : clients) client.update(now);
    }
  }
  double hips_x(const Rewind& rewind) {
    return server->snapshot("c", rewind)->find_joint("Hips")->world.position.x;
  }
  void TearDown() override { server.reset(); }

  Server::Clock::time_point now;
  std::optional<Server> server;
  std::map<PeerId, Client> clients;
};

TEST_F(Embedded, RunsOnTheGamesThreadsButCallsItsTransportOnlyFromTheTick) {
  std::size_t loops = 0;
  const std::thread::id ticking = std::this_thread::get_id();
  ServerOptions options{.room = {.threads = 2}};
  options.parallel_for = [&](std::size_t count, const ServerOptions::Job& job) {
    ++loops;
    const std::jthread helper([&] { job(0, count / 2, 1); });
    job(count / 2, count, 0);
  };
  options.send = [&](PeerId peer, auto datagram) {
    EXPECT_EQ(std::this_thread::get_id(), ticking);
    clients.at(peer).receive(datagram);
  };
  start(std::move(options));
  apply(Spawn{.character = "d", .rig = "hero"});
  apply(Play{.character = "c", .clip = "slide", .fade = 0});
  for (const PeerId peer : {1U, 2U, 3U}) join(peer, *server->issue_token(std::to_string(peer)));
  run(30);
  EXPECT_GT(loops, 30);
  for (const auto& [peer, client] : clients) {
    const Character seen = client.find("c").value();
    EXPECT_NEAR(seen.local_pose()[0].translation.x, 2 * seen.time(), 2e-3);
  }
  server.reset();
  EXPECT_THAT(why(Server::create({.room = {.threads = 65}})), HasSubstr("threads is 65"));
}

TEST_F(Embedded, GivesPosesAndTracksAtAnyTimeInItsHistory) {
  start();
  apply(Move{"c", Position{100, 0, 0}});
  apply(Play{.character = "c", .clip = "slide", .fade = 0});
  run(41);
  EXPECT_EQ(server->next_tick(), 41);
  EXPECT_DOUBLE_EQ(server->time(), 2);
  EXPECT_NEAR(hips_x({}), 104, 1e-4);
  EXPECT_NEAR(hips_x({1.512}), 103.024, 1e-4);
  EXPECT_NEAR(hips_x({0.2}), 102, 1e-4) << "clamped to the second that is kept";
  EXPECT_NEAR(hips_x({9}), 104, 1e-4);

  const Snapshot then = *server->snapshot("c", {1.512});
  EXPECT_DOUBLE_EQ(then.time, 1.512);
  EXPECT_EQ(then.root.position, (Position{100, 0, 0}));
  EXPECT_EQ(then.joints.at(1).name, "Spine");
  EXPECT_EQ(then.joints.at(1).parent, 0);
  EXPECT_NEAR(then.joints.at(1).local.translation.y, 0.16, 1e-6);
  EXPECT_EQ(then.find_joint("Tail"), nullptr);
  ASSERT_EQ(then.tracks.size(), 1U);
  EXPECT_NEAR(then.tracks[0].time, 1.512, 1e-9);

  const Raycast ray{{103.024, 1, -5}, {0, 0, 1}, 1.512};
  EXPECT_EQ(server->raycast(ray).hit.value().joint, "Hips");
  EXPECT_NEAR(server->raycast(ray).hit.value().distance, 4.9, 1e-4);
  EXPECT_FALSE(server->raycast({ray.origin, ray.direction}).hit);
}

TEST_F(Embedded, ReportsTheLastTicksEventsAndRootMotion) {
  start();
  apply(Play{.character = "c", .clip = "slide", .fade = 0, .root_motion = true});
  run(1);
  ASSERT_EQ(server->events().size(), 1U);
  EXPECT_EQ(server->events()[0].kind, EventKind::kPlayed);
  EXPECT_EQ(*server->root_motion("c"), Vec3());
  run(1);
  EXPECT_TRUE(server->events().empty());
  run(1);
  EXPECT_NEAR(server->root_motion("c")->x, 0.1, 1e-5);
  EXPECT_NEAR(hips_x({}), 0, 1e-5) << "it plays in place";
  apply(Despawn{"c"});
  EXPECT_TRUE(server->characters().empty());
  ASSERT_EQ(server->events().size(), 1U);
  EXPECT_EQ(server->events()[0].value, "left");
}

TEST_F(Embedded, AppliesABatchOnceOnItsTickAndThenCallsBack) {
  start();
  const Batch batch{{Load{.name = "twin", .path = kHero, .scale = 2},
                     Spawn{.character = "d", .rig = "twin"}, Despawn{"nobody"}},
                    5,
                    "key"};
  std::vector<BatchResult> results;
  const auto done = [&](const BatchResult& result) {
    results.push_back(result);
    apply(Play{.character = "d", .clip = "twin/Wave"});
  };
  ASSERT_EQ(why(server->submit(batch, done)), "");
  run(5);
  EXPECT_THAT(server->characters(), ElementsAre("c"));
  run(1);
  EXPECT_NEAR(server->snapshot("d")->joints[0].world.position.y, 1.94, 1e-5);
  ASSERT_EQ(why(server->submit(batch, done)), "");
  run(1);
  EXPECT_EQ(server->events().size(), 1U) << "what the callback played";
  ASSERT_EQ(results.size(), 2U);
  for (const BatchResult& result : results) {
    EXPECT_EQ(result.tick, 5);
    EXPECT_FALSE(result.outcomes.at(1).refusal);
    EXPECT_EQ(result.outcomes.at(2).refusal.value().code, ErrorCode::kNotFound);
  }

  EXPECT_THAT(why(server->submit({{Despawn{"c"}, Load{.path = "absent.glb"}}})),
              HasSubstr("commands[1]: load: absent.glb"));
  run(1);
  EXPECT_THAT(server->characters(), ElementsAre("c", "d"));
}

TEST_F(Embedded, SavedStateRebuildsTheRoom) {
  start();
  apply(Play{.character = "c", .clip = "slide"});
  run(20);
  Server copy = *Server::create({.room = {.tick_rate = 20}});
  for (const Command& command : server->saved_state()) ASSERT_EQ(why(copy.apply(command)), "");
  copy.tick();
  EXPECT_NEAR(copy.snapshot("c")->joints[0].world.position.x, 2, 1e-4);
}

TEST_F(Embedded, RefusesWithAReason) {
  EXPECT_THAT(why(Server::create({.room = {.tick_rate = 0}})), HasSubstr("tick_rate"));
  EXPECT_THAT(why(Server::create({.listen = "127.0.0.1"})), HasSubstr("listen: "));
  EXPECT_THAT(why(Server::create({.address = "0.0.0.0:4000"})), HasSubstr("set `address`"));
  EXPECT_THAT(why(Server::create({.room_name = std::string(97, 'r')})), HasSubstr("96 bytes"));
  start();
  EXPECT_THAT(why(server->snapshot("c")), HasSubstr("until the next tick"));
  run(1);
  EXPECT_THAT(why(server->snapshot("cc")), HasSubstr("unknown character 'cc'"));
  EXPECT_THAT(why(server->root_motion("cc")), HasSubstr("unknown character 'cc'"));
  EXPECT_THAT(why(server->snapshot("c", {std::nan("")})), HasSubstr("not a finite number"));
  EXPECT_THAT(why(server->snapshot("c", {.viewer = "v"})), HasSubstr("'v' is not connected"));
  EXPECT_THAT(why(server->apply(Raycast{{}, {1, 0, 0}})), HasSubstr("call raycast()"));
  EXPECT_THAT(why(server->issue_token("v")), HasSubstr("`listen` or `send`"));
}

TEST_F(Embedded, ReproducesWhatEachPeerDrewOverTheGamesTransport) {
  start_with_peers();
  apply(Play{.character = "c", .clip = "hero/Run"});
  const Client& first = join(0, *server->issue_token("first"));
  const Client& second = join(std::numeric_limits<PeerId>::max(),
                              *server->issue_token("second", Role::kOwner), Mode::kHybrid);
  run(40);
  ASSERT_EQ(server->viewers().size(), 2U);
  EXPECT_EQ(server->viewers()[1].role, Role::kOwner);

  Snapshot rewound;
  for (int tick = 0; tick < 20; ++tick) {
    run(1);
    for (const auto& [client, name] : {std::pair(&first, "first"), std::pair(&second, "second")}) {
      const Character drawn = client->find("c").value();
      ASSERT_EQ(why(server->snapshot("c", {drawn.time(), name}, rewound)), "");
      for (std::size_t joint = 0; joint < rewound.joints.size(); ++joint) {
        ASSERT_LT(
            distance(rewound.joints[joint].world.position, drawn.world_pose()[joint].position),
            0.002)
            << name;
      }
    }
  }

  apply(Hide{"first", "c"});
  run(1);
  EXPECT_THAT(why(server->snapshot("c", {.viewer = "first"})), HasSubstr("does not see"));
  server.reset();
  run(1);
  EXPECT_THAT(second.close_reason().value().message, HasSubstr("the room has closed"));
}

TEST_F(Embedded, AdmitsABackendsTokensForItsKeyRoomAndAddress) {
  const Key key = generate_key();
  start_with_peers({.key = key, .room_name = "arena", .address = "127.0.0.1:4000"});
  const Client& right = join(1, *issue_token(key, {"127.0.0.1:4000", "arena", "a"}));
  const Client& wrong = join(2, *issue_token(key, {"127.0.0.1:4000", "lobby", "b"}));
  run(10);
  EXPECT_EQ(right.state(), ConnectionState::kConnected);
  EXPECT_EQ(wrong.state(), ConnectionState::kClosed);
}

TEST_F(Embedded, RecordsToAFileAndOutlivesAFullDisk) {
  start();
  ASSERT_EQ(why(server->start_recording("/dev/full")), "");
  while (server->is_recording()) run(1);
  EXPECT_THAT(why(server->stop_recording()), HasSubstr("No space left"));

  const test::ScratchFolder folder;
  const std::string file = (folder.path() / "match.pwrec").string();
  const std::int64_t first = server->next_tick();
  ASSERT_EQ(why(server->start_recording(file)), "");
  EXPECT_THAT(why(server->start_recording(file + "2")), HasSubstr("already"));
  apply(Play{.character = "c", .clip = "slide"});
  run(21);
  server.reset();

  recording::Replay replay = *recording::Replay::open(file);
  EXPECT_FALSE(replay.cut_short());
  EXPECT_EQ(replay.first_tick(), first);
  ASSERT_EQ(why(replay.seek(kNever)), "");
  anim::Pose pose;
  const recording::RecordedCharacter& character = replay.characters().front();
  character.pose(pose);
  EXPECT_NEAR(pose.joint(character.rig()->find_joint("Hips").value()).translation.x, 2, 1e-3);
}

TEST_F(Embedded, ServesItsSocketAndTheGamesTransportTogether) {
  start_with_peers({.listen = "127.0.0.1:0"});
  EXPECT_THAT(why(Server::create({.listen = server->address()})), HasSubstr("cannot open"));
  const Client& peer = join(1, *server->issue_token("peer"));
  const Client& remote =
      clients.emplace(2, *Client::connect(*server->issue_token("remote"))).first->second;
  for (int tick = 0; tick < 400 && !(peer.find("c") && remote.find("c")); ++tick) {
    run(1);
    std::this_thread::sleep_for(1ms);
  }
  EXPECT_TRUE(peer.find("c"));
  EXPECT_TRUE(remote.find("c"));
}

TEST_F(Embedded, PassesOwnersCommandsThroughAVetoThatMayActItself) {
  std::vector<std::string> asked;
  start_with_peers({.veto = [&](std::string_view viewer, const Command& command) -> Status {
    const std::string& clip = std::get<Play>(command).clip;
    asked.push_back(std::string(viewer) + " " + clip);
    if (clip != "hero/Run") return {};
    apply(Play{"mine", "hero/Idle"});
    return Error{ErrorCode::kForbidden, "out of breath"};
  }});
  apply(Spawn{.character = "mine", .rig = "hero", .owner = "ann"});
  Client& ann = join(1, *server->issue_token("ann", Role::kOwner));
  run(20);
  for (const Play& play :
       {Play{"mine", "hero/Run"}, Play{"mine", "hero/Walk"}, Play{"c", "hero/Walk"}})
    ASSERT_EQ(why(ann.send(play)), "");
  run(20);
  EXPECT_THAT(asked, ElementsAre("ann hero/Run", "ann hero/Walk"));
  const std::span<const TrackState> shown = ann.find("mine")->tracks();
  ASSERT_EQ(shown.size(), 2);
  EXPECT_EQ(shown[0].clip, "hero/Idle");
  EXPECT_EQ(shown[1].clip, "hero/Walk");
}

}  // namespace
}  // namespace posewire
