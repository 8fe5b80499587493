// The view of a live room, against an embedded server over loopback, in virtual time.
#include "tools/view/room_source.h"

#include <gmock/gmock.h>
#include <posewire/server.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "tests/support/stage.h"

namespace posewire::view {
namespace {

using Json = nlohmann::json;

class LiveView : public testing::Test {
 protected:
  void open_server(const std::string& listen = "127.0.0.1:0") {
    server = *Server::create({.listen = listen, .key = key});
    const std::vector<Command> commands{Load{.path = "examples/assets/hero.mc3.xml"},
                                        Spawn{.character = "c", .rig = "hero"},
                                        Spawn{.character = "own", .rig = "hero", .owner = "me"},
                                        Play{.character = "c", .clip = "hero/Run"}};
    for (const Command& command : commands) ASSERT_TRUE(test::succeeds(server->apply(command)));
  }

  void join(Role role = Role::kController) {
    open_server();
    source = *open_room({*net::Address::parse(server->address()), key, "default", "me", role});
    run(3);
  }

  // One 60 Hz frame. Its JSON is read into `state`, with details and a catalog only if `in_full`.
  void step(bool in_full = false) {
    now += std::chrono::nanoseconds(1'000'000'000 / 60);
    if (server && ++frames % 2 == 0) server->tick(now);
    Frame frame;
    source->show({.character = "c", .details = in_full, .ghosts = true}, now, frame);
    const std::string bytes = frame.finish(in_full ? "" : state.value("version", ""));
    std::uint32_t length = 0;
    std::memcpy(&length, bytes.data(), sizeof length);
    state = Json::parse(bytes.substr(sizeof length, length));
  }

  // Gives the worst error on the way.
  double run(double seconds) {
    double worst = 0;
    for (auto left = std::lround(60 * seconds); left > 0; --left) {
      step(left == 1);
      worst = std::max(worst, state["link"].value("error", 0.0));
    }
    return worst;
  }

  Status act(const Action& action) {
    std::future<Status> outcome = source->act(action);
    for (int frame = 0; frame < 600; ++frame) {
      if (outcome.wait_for(Duration(0)) == std::future_status::ready) return outcome.get();
      step();
    }
    return Error{ErrorCode::kUnavailable, "it was never answered"};
  }

  double bytes_in_a_second() {
    const double before = state["link"]["bytes"];
    run(1);
    return state["link"]["bytes"].get<double>() - before;
  }

  Key key = generate_key();
  Instant now = Instant::clock::now();
  int frames = 0;
  std::optional<Server> server;
  std::unique_ptr<Source> source;
  Json state = Json::object();
};

TEST_F(LiveView, LatencyDelaysTheGhostTooSoThatOnlyLossPartsThem) {
  join();
  const double clean_delay = state["link"]["delay"];
  ASSERT_TRUE(test::succeeds(act(Impairment{.latency = 0.8})));
  run(6);
  EXPECT_NEAR(state["link"]["delay"].get<double>() - clean_delay, 0.4, 0.08);
  const double late_error = run(1);
  EXPECT_GT(late_error, 0);
  EXPECT_LT(late_error, 0.02) << "a running foot covers that in 5 ms";

  ASSERT_TRUE(test::succeeds(act(Impairment{.loss = 0.6})));
  run(4);
  EXPECT_GT(run(2), 0.1);
  EXPECT_GT(state["link"]["loss"], 0.3);
  EXPECT_TRUE(test::fails_with(act(Impairment{.loss = 2}), "from 0 to 1"));
}

TEST_F(LiveView, HybridIsSmallerAndTruer) {
  join();
  const double with_joints = bytes_in_a_second();
  ASSERT_TRUE(test::succeeds(act(Mode::kHybrid)));
  run(2);
  EXPECT_LT(bytes_in_a_second(), 0.8 * with_joints);
  EXPECT_LT(run(1), 0.001);
  EXPECT_TRUE(state["link"].contains("error"));
}

TEST_F(LiveView, DoesOnlyWhatItsTokenAllows) {
  join(Role::kOwner);
  EXPECT_EQ(state["details"]["mayPlay"], false);
  EXPECT_TRUE(test::fails_with(act(Play{"c", "hero/Wave"}), "does not own"));
  EXPECT_TRUE(test::fails_with(act(Shove{"own", "", {1, 0, 0}}), "only a controller"));
  EXPECT_TRUE(test::fails_with(act(Play{"own", "hero/Wvae"}), "unknown clip"));
  EXPECT_TRUE(test::succeeds(act(Play{"own", "hero/Wave"})));
  EXPECT_EQ(server->snapshot("own")->tracks.size(), 1);
}

TEST_F(LiveView, AShoveRocksACharacterWithNoPhysicsAndThenLetsItGo) {
  join();
  const auto head = [this] { return server->snapshot("own")->find_joint("Head")->world.position; };
  const Position upright = head();
  EXPECT_TRUE(test::fails_with(act(Shove{"own", "Tail", {0, 0, 1}}), "unknown joint"));
  ASSERT_TRUE(test::succeeds(act(Shove{"own", "", {0, 0, 1}})));
  double furthest = 0;
  for (int frame = 0; frame < 30; ++frame) {
    step();
    furthest = std::max(furthest, head().z - upright.z);
  }
  EXPECT_GT(furthest, 0.1);
  EXPECT_LT(furthest, 0.5);
  run(2);
  EXPECT_EQ(head(), upright);
  for (const Command& command : server->saved_state())
    EXPECT_FALSE(std::holds_alternative<Drive>(command));
}

TEST_F(LiveView, SaysWhenTheServerHasGoneAndComesBackWithIt) {
  join();
  EXPECT_FALSE(state.contains("problem"));
  const std::string address = server->address();
  server.reset();
  run(0.5);
  EXPECT_THAT(state.value("problem", ""), testing::HasSubstr("No connection to " + address));
  EXPECT_TRUE(state["catalog"]["characters"].empty());
  EXPECT_TRUE(test::fails_with(act(Stop{"c", "hero/Run"}), "not connected"));

  open_server(address);
  run(9);
  EXPECT_FALSE(state.contains("problem"));
  EXPECT_EQ(state["details"]["tracks"][0]["name"], "hero/Run");
  EXPECT_LT(state["link"].value("error", 1.0), 0.02);
}

}  // namespace
}  // namespace posewire::view
