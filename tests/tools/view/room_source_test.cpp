// The view of a live room, against an embedded server over loopback, in virtual time.
#include "tools/view/room_source.h"

#include <gmock/gmock.h>
#include <posewire/server.h>

#include "tests/support/made_meshes.h"
#include "tests/support/stage.h"
#include "tests/tools/view/frames.h"

namespace posewire::view {
namespace {

using Json = nlohmann::json;

class LiveView : public testing::Test {
 protected:
  void open_server(const std::string& listen = "127.0.0.1:0") {
    server = *Server::create({.room = options, .listen = listen, .key = key});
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
    query.details = in_full;
    shown = show(*source, query, now, in_full ? "" : state.value("version", ""));
    state = shown.state;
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

  Position head() const { return server->snapshot("own")->find_joint("Head")->world.position; }

  // How far a shove along +Z takes the head.
  double rocking() {
    const Position upright = head();
    EXPECT_TRUE(test::succeeds(act(Shove{"own", "Spine", {0, 0, 1}})));
    double furthest = 0;
    for (int frame = 0; frame < 30; ++frame) {
      step();
      furthest = std::max(furthest, head().z - upright.z);
    }
    return furthest;
  }

  // Leaves out the command that only says where bodies are.
  std::vector<Drive> drive_settings() const {
    std::vector<Drive> found;
    for (const Command& command : server->saved_state()) {
      const auto* drive = std::get_if<Drive>(&command);
      if (drive != nullptr && drive->start.empty()) found.push_back(*drive);
    }
    return found;
  }

  void apply(const Command& command) { ASSERT_TRUE(test::succeeds(server->apply(command))); }

  double bytes_in_a_second() {
    const double before = state["link"]["bytes"];
    run(1);
    return state["link"]["bytes"].get<double>() - before;
  }

  Key key = generate_key();
  Instant now = Instant::clock::now();
  int frames = 0;
  RoomOptions options;
  Query query{.character = "c", .ghosts = true};
  Shown shown;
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

TEST_F(LiveView, AShoveGivesBackTheGamesSettingsEvenOfAJointThatWouldFallOff) {
  join();
  apply(Drive{.character = "own", .joints = {"Spine"}, .linear_strength = 0, .max_torque = 5});
  apply(SetPose{"own", {{.joint = "Spine", .rotation = Quat{0, 0.1F, 0, 0.995F}}}});
  run(0.5);
  EXPECT_THAT(rocking(), testing::AllOf(testing::Gt(0.1), testing::Lt(0.5)));
  EXPECT_GT(rocking(), 0.05) << "a second one while it is still loose";
  run(2);
  const std::vector<Drive> drives = drive_settings();
  ASSERT_EQ(drives.size(), 1);
  EXPECT_EQ(std::tuple(drives[0].kinematic, drives[0].linear_strength, drives[0].angular_strength,
                       drives[0].max_torque),
            std::tuple(true, 0, 1, 5));
}

TEST_F(LiveView, AShoveUndoesNothingThatTheGameDoesMeanwhile) {
  join();
  rocking();
  apply(Drive{.character = "own", .joints = {"Spine"}, .kinematic = false, .angular_strength = 0});
  run(2);
  ASSERT_EQ(drive_settings().size(), 1);
  const Drive limp = drive_settings()[0];
  EXPECT_EQ(std::tuple(limp.kinematic, limp.angular_strength, limp.angular_damping, limp.max_force),
            std::tuple(false, 0, 1, 10'000));

  apply(Drive{.character = "own", .kinematic = true, .angular_strength = 0.5F});
  run(0.5);
  rocking();
  apply(Despawn{"own"});
  apply(Spawn{.character = "own", .rig = "hero"});
  run(2);
  EXPECT_TRUE(drive_settings().empty()) << "another character has the name now";
}

TEST_F(LiveView, PlaysBesideTheGamesTracksFiresNoMarkersAndTidiesUp) {
  join();
  apply(Load{.path = "examples/sets/player.json"});
  apply(Spawn{.character = "p", .rig = "player"});
  query.character = "p";
  run(1);
  run(1);
  EXPECT_THAT(*source->fetch(ClipsWanted{"player"}), testing::HasSubstr("\"player/Body\""));
  EXPECT_TRUE(test::fails_with(act(Stop{"c", "hero/Run"}), "is the game's"));
  ASSERT_TRUE(test::succeeds(act(Play{"p", "player/Body"})));
  ASSERT_TRUE(test::succeeds(act(Play{"p", "player/Walk"})));
  for (int frame = 0; frame < 180; ++frame) {
    step();
    EXPECT_EQ(std::ranges::count(server->events(), EventKind::kMarker, &Event::kind), 0);
  }
  EXPECT_TRUE(server->snapshot("p")->tracks.empty()) << "neither a machine nor a loop stays";

  ASSERT_TRUE(test::succeeds(act(Play{.character = "c", .clip = "hero/Run", .looped = true})));
  EXPECT_EQ(server->snapshot("c")->tracks.size(), 2);
  rocking();
  ASSERT_TRUE(test::succeeds(act(Impairment{.loss = 1})));
  for (int frame = 0; frame < 120 && !source->tidy_up(); ++frame) step();
  EXPECT_TRUE(source->tidy_up());
  EXPECT_TRUE(drive_settings().empty());
  run(0.5);
  ASSERT_EQ(server->snapshot("c")->tracks.size(), 1);
  EXPECT_EQ(server->snapshot("c")->tracks[0].track, "hero/Run");
}

TEST_F(LiveView, WithOneSeatSaysWhatItCannotKnowAndStillShoves) {
  options.max_viewers = 1;
  join();
  EXPECT_FALSE(state["details"].contains("joints"));
  EXPECT_THAT(state["remarks"].dump(), testing::HasSubstr("The ghost has no connection"));
  EXPECT_GT(rocking(), 0.1);
  ASSERT_TRUE(test::succeeds(act(Mode::kHybrid)));
  run(2);
  EXPECT_THAT(state["details"]["joints"].dump(), testing::HasSubstr("hero/Run"));
}

TEST_F(LiveView, ShowsTheGamesHitShapesAndTargets) {
  join();
  query = {.shapes = true, .targets = true};
  run(0.2);
  EXPECT_GT(shown.shape_count(), 10);
  EXPECT_EQ(shown.target_count(), 0);

  apply(Despawn{"own"});
  apply(SetShapes{"c", {{.joint = "Head", .radius = 0.5F}}});
  apply(Move{.character = "c", .position = Position{5, 0, 0}, .rotation = Quat{0, 1, 0, 0}});
  apply(posewire::Look{.character = "c", .joint = "Head", .target = Position{7, 1.5, -3}});
  run(3);
  EXPECT_EQ(shown.shape_count(), 1);
  ASSERT_EQ(shown.target_count(), 1);
  const auto from_root = shown.at<Vec3>(shown.poses.size() - sizeof(Vec3));
  EXPECT_LT(glm::distance(to_glm(from_root), glm::vec3(2, 1.5, -3)), 0.01);
}

TEST_F(LiveView, CopiesSolidsOfManyPagesAndFollowsTheirChanges) {
  join();
  const auto triangles = [this] { return (source->fetch(SolidsWanted{})->size() - 24) / 36; };
  const std::vector<SolidBox> boxes(300, {.center = {0, -9, 0}, .size = {1, 1, 1}});
  apply(SetSolid{.name = "a", .boxes = {boxes[0]}});
  apply(SetSolid{.name = "b", .data = test::level_glb(boxes)});
  apply(SetSolid{.name = "c", .boxes = boxes});
  query.solids = true;
  run(3);
  EXPECT_EQ(triangles(), 12 * 601);
  apply(SetSolid{.name = "b"});
  run(2);
  EXPECT_EQ(triangles(), 12 * 301);
}

TEST_F(LiveView, IsToldOfSolidsOnlyAsAController) {
  join(Role::kOwner);
  query.solids = true;
  run(1);
  EXPECT_THAT(state["remarks"].dump(), testing::HasSubstr("only a controller"));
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
