#include <gmock/gmock.h>

#include "server/room/saved_state.h"
#include "tests/server/world/actor.h"
#include "tests/support/bare_room.h"

namespace posewire::test {
namespace {

constexpr Vec3 kGrip{0.0313F, 0.11F, -0.07F};

class Attached : public WithActor {
 protected:
  void arm(const Spawn& holder) {
    actor.spawn(session.room(), holder);
    session.apply(Spawn{.character = "sword", .rig = "t"});
    session.apply(Attach{"sword", "c", actor.hand, kGrip});
  }

  // Keeps the furthest that the sword is drawn from where it should be.
  void watch_grip(Session::Viewer& viewer) {
    viewer.on_frame = [this, &viewer] {
      const std::optional<Character> sword = viewer.client().find("sword");
      if (!sword) return;
      const WorldTransform hand = drawn_joint(viewer, "c", actor.hand);
      const glm::dvec3 grip =
          to_glm(hand.position) + glm::dvec3(to_glm(hand.rotation) * to_glm(kGrip));
      worst = std::max(worst, glm::distance(grip, to_glm(sword->root().position)));
      ++frames;
    };
  }

  double worst = 0;
  int frames = 0;
};
INSTANTIATE_WITH_ACTORS(Attached);

TEST_P(Attached, ASwordStaysInTheHandThroughEveryTierOnALossyLink) {
  arm({.character = "c"});
  session.apply(Focus{.viewer = "v", .position = Position()});
  Session::Viewer& viewer = session.join(
      {.name = "v",
       .client = {.mode = mode()},
       .link = {.delay = from_seconds(0.05), .jitter = from_seconds(0.02), .loss = 0.05}});
  watch_grip(viewer);
  run_to(20, [&](double time) {
    session.apply(Move{"c", Position{60 * std::sin(time * 0.157), 0, 2}, yawed(2 * time)});
  });
  EXPECT_GT(frames, 1000);
  EXPECT_LT(worst, 0.001);
  RecordProperty("worst_mm", std::to_string(worst * 1000));
  EXPECT_EQ(viewer.client().find("sword")->time(), viewer.client().find("c")->time());
  EXPECT_EQ(viewer.client().find("sword")->attachment()->parent, "c");
}

TEST_P(Attached, ItFollowsWhatTheOwnerPredictsWithinTheFrame) {
  arm({.character = "c", .owner = "v", .owner_moves = true});
  Session::Viewer& viewer =
      session.join({.name = "v", .client = {.mode = mode()}, .link = link_with_rtt(0.2)});
  session.run_to(3);
  watch_grip(viewer);
  viewer.on_frame = [&, check = viewer.on_frame] {
    const double before = viewer.client().find("sword")->world_pose()[0].position.x;
    const double x = session.now() - 2.9;
    ASSERT_TRUE(viewer.client().send(Move{"c", Position{x, 0, 0}, yawed(x)}));
    ASSERT_TRUE(viewer.client().send(Adjust{.character = "c", .track = actor.run, .speed = 1 + x}));
    EXPECT_NE(viewer.client().find("sword")->world_pose()[0].position.x, before);
    check();
  };
  session.run_to(4);
  EXPECT_GT(frames, 50);
  EXPECT_LT(worst, 0.001);
}

TEST_P(Attached, ItIsSentNothingWhileItsOffsetIsStill) {
  const auto join = [&](const std::string& name, bool with_sword) {
    session.apply(Hide{name, "sword"});
    if (with_sword) session.apply(Show{name, "sword"});
    return &session.join({.name = name, .client = {.mode = mode()}});
  };
  arm({.character = "c"});
  const Session::Viewer* armed = join("a", true);
  const Session::Viewer* bare = join("b", false);
  const auto move = [&](double time) { session.apply(Move{"c", Position{5 * time, 0, 0}}); };
  run_to(4, move);
  const std::uint64_t ahead = armed->bytes() - bare->bytes();
  const std::uint64_t poses =
      armed->client().stats().poses_received - bare->client().stats().poses_received;
  run_to(8, move);
  EXPECT_TRUE(armed->client().find("sword"));
  EXPECT_EQ(armed->client().stats().poses_received - bare->client().stats().poses_received, poses);
  EXPECT_NEAR(static_cast<double>(armed->bytes() - bare->bytes()), static_cast<double>(ahead), 60);
}

TEST_P(Attached, ADroppedSwordStaysWhereItWasWithNoJump) {
  arm({.character = "c"});
  Session::Viewer& viewer = session.join({.name = "v", .client = {.mode = mode()}});
  const auto move = [&](double time) { session.apply(Move{"c", Position{100 + 4 * time, 0, 0}}); };
  run_to(2, move);
  const glm::dvec3 dropped_at = true_joint(session.room(), "sword").position;
  std::optional<glm::dvec3> last;
  viewer.on_frame = [&] {
    const glm::dvec3 at = to_glm(viewer.client().find("sword")->root().position);
    worst = std::max(worst, glm::distance(std::exchange(last, at).value_or(at), at));
  };
  session.apply(Despawn{"c"});
  session.run_to(3);
  EXPECT_LT(glm::distance(true_joint(session.room(), "sword").position, dropped_at), 1e-4);
  EXPECT_LT(glm::distance(*last, dropped_at), 0.001);
  EXPECT_LT(worst, 0.2);
  EXPECT_FALSE(viewer.client().find("sword")->attachment());
}

// At 50 m a viewer shows them half a second late.
TEST_P(Attached, AFarSwordNeitherJumpsWhenDroppedNorLeavesASwappedHand) {
  arm({.character = "c", .position = {0, 0, 50}});
  session.apply(Focus{.viewer = "v", .position = Position()});
  Session::Viewer& viewer = session.join({.name = "v", .client = {.mode = mode()}});
  const auto move = [&](double time) { session.apply(Move{"c", Position{6 * time - 30, 0, 50}}); };
  run_to(3, move);
  watch_grip(viewer);
  session.apply(SwapRig{"c", actor.rig});
  run_to(6, move);
  EXPECT_LT(worst, 0.001);

  std::optional<glm::dvec3> last;
  double longest = 0;
  viewer.on_frame = [&] {
    const glm::dvec3 at = to_glm(viewer.client().find("sword")->root().position);
    longest = std::max(longest, glm::distance(std::exchange(last, at).value_or(at), at));
  };
  run_to(7, move);
  session.apply(Despawn{"c"});
  session.run_to(9);
  EXPECT_LT(longest, 0.25);
  EXPECT_LT(glm::distance(*last, true_joint(session.room(), "sword").position), 0.05);
}

TEST(Attachment, AShipIsInTheTierOfTheViewersOwnRiderAndHidesItsCrewWithIt) {
  Session session;
  session.apply(Spawn{.character = "me", .rig = "t", .owner = "v"});
  session.apply(Spawn{.character = "ship", .rig = "t"});
  session.apply(Spawn{.character = "mate", .rig = "t"});
  session.apply(Attach{.character = "me", .parent = "ship", .position = {0, 0, -150}});
  session.apply(Attach{.character = "mate", .parent = "ship", .position = {0, 0, 150}});
  session.apply(Focus{.viewer = "v", .character = "me"});
  Session::Viewer& viewer = session.join({.name = "v"});
  for (int tick = 0; tick < 90; ++tick) {
    session.apply(Move{"ship", Position{tick / 3.0, 0, 150}});
    session.run_to((tick + 1) / 30.0);
  }
  for (const char* name : {"me", "ship", "mate"})
    EXPECT_NEAR(viewer.client().find(name).value().root().position.x, 10 * viewer.client().time(),
                0.002)
        << name;

  session.apply(Detach{"me"});
  session.apply(Move{"me", Position{30, 0, 290}});
  session.run_to(4);
  EXPECT_EQ(viewer.client().characters().size(), 3) << "the mate is near, and brings its ship";
  session.apply(Hide{"v", "ship"});
  session.run_to(5);
  EXPECT_EQ(viewer.client().characters().size(), 1);
}

TEST(Attachment, AReleasedClientIsSentTheRootInTheWorld) {
  BareRoom bare({});
  for (const Command& command : std::vector<Command>{
           Spawn{.character = "c", .rig = "t", .position = {5, 0, 0}},
           Spawn{.character = "sword", .rig = "t"}, Attach{"sword", "c", "hand", {0, 0, 1}}})
    ASSERT_TRUE(succeeds(bare.room().apply(command)));
  const BareRoom::Peer& old = bare.join("old", {.abilities = released_abilities()});
  bare.run(40);
  const Placement hand = true_joint(bare.room(), "c", "hand");
  EXPECT_LT(glm::distance(old.connection.replica()->find_shown("sword")->own_root().position,
                          hand.position + glm::dvec3(0, 0, 1)),
            0.001);
}

TEST(Attachment, MovesAreRelativeAndItSurvivesASwapOfEitherRig) {
  Stage stage;
  stage.apply(Spawn{.character = "sword", .rig = "t"});
  stage.apply(Attach{"sword", "c", "hand"});
  stage.apply(Move{"c", Position{10, 0, 0}, yawed(glm::half_pi<double>())});
  stage.apply(Move{"sword", Position{0, 0, 2}});
  stage.apply(SwapRig{"c", "t"});
  stage.apply(SwapRig{"sword", "t"});
  stage.run_to(0.2);
  EXPECT_LT(glm::distance(true_joint(stage.room(), "sword").position,
                          true_joint(stage.room(), "c", "hand").position + glm::dvec3(2, 0, 0)),
            1e-5);
}

TEST(Attachment, CyclesAndTallStacksAreRefusedWithTheReason) {
  Stage stage;
  std::string below = "c";
  for (int level = 1; level <= 9; ++level) {
    const std::string name = std::to_string(level);
    stage.apply(Spawn{.character = name, .rig = "t"});
    const Status attached = stage.attempt(Attach{name, std::exchange(below, name)});
    EXPECT_TRUE(level <= 8 ? succeeds(attached) : fails_with(attached, "limited to 8 deep"));
  }
  EXPECT_TRUE(fails_with(stage.attempt(Attach{"c", "3"}), "a cycle, since '3' is attached to 'c'"));
  EXPECT_TRUE(fails_with(stage.attempt(Attach{"c", "c"}), "to itself"));
  EXPECT_TRUE(fails_with(stage.attempt(Attach{"c", "9"}), "limited to 8 deep"));
  EXPECT_TRUE(fails_with(stage.attempt(Attach{"9", "c", "hnad"}), "did you mean 'hand'"));
  EXPECT_EQ(stage.room().find("9")->parent(), nullptr);
}

}  // namespace
}  // namespace posewire::test
