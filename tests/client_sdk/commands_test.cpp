// A controller's side of the SDK, and a connection's life.
#include <gmock/gmock.h>

#include "common/playout/playout_clock.h"
#include "tests/support/session.h"

namespace posewire::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Controller : public testing::Test, protected Session {
 protected:
  Client& client() const { return game.client(); }

  Viewer& game = join({.name = "game",
                       .role = Role::kController,
                       .link = {.delay = from_seconds(0.05), .loss = 0.1}});
};

TEST_F(Controller, UploadsAFileAndUsesItInTheCommandsThatFollow) {
  for (Command command : std::vector<Command>{Load{.path = "examples/assets/hero.mc3.xml"},
                                              Spawn{"c", "hero"}, Play{"c", "hero/Walk"}}) {
    ASSERT_TRUE(client().send(std::move(command)));
  }
  run_to(3);
  ASSERT_EQ(game.replies.size(), 3);
  for (const Reply& reply : game.replies)
    EXPECT_FALSE(reply.outcome.refusal) << reply.outcome.refusal->message;
  const Character hero = client().find("c").value();
  const JointInfo& head = hero.joints()[hero.find_joint("Head").value()];
  EXPECT_EQ(head.part0, "Neck");
  EXPECT_TRUE(head.box);
  EXPECT_EQ(hero.tracks()[0].clip, "hero/Walk");
}

TEST_F(Controller, ReadsTheC0AndC1OfARobloxJoint) {
  apply(Spawn{"c", "r6"});
  run_to(2);
  const Character drawn = client().find("c").value();
  const JointInfo& arm = drawn.joints()[drawn.find_joint("Right Arm").value()];
  EXPECT_EQ(arm.part0, "Torso");
  EXPECT_EQ(arm.part1, "Right Arm");
  EXPECT_LT(glm::distance(to_glm(arm.c0.translation), glm::vec3(1, 0.5, 0)), 1e-5);
  EXPECT_LT(glm::distance(to_glm(arm.c1.translation), glm::vec3(-0.5, 0.5, 0)), 1e-5);
}

TEST_F(Controller, IsToldAtOnceOfWhatTheSdkCanSeeIsWrong) {
  EXPECT_EQ(client().send(Play{.character = "c", .clip = "t/ten", .fade = -1}).error().message,
            "play: fade is negative (-1)");
  EXPECT_THAT(client().send(Load{.path = "no/such.glb"}).error().message,
              HasSubstr("load: no/such.glb: "));
  EXPECT_THAT(client().send(Batch{{Despawn{"c"}, Despawn{}}}).error().message,
              HasSubstr("commands[1]: despawn: "));
  run_to(2);
  EXPECT_TRUE(game.replies.empty());
}

TEST_F(Controller, ABatchActsOnItsTickAndOnlyOnceHoweverOftenItIsSent) {
  const Batch batch{
      .commands = {Spawn{"c", "t"}, Play{.character = "c", .clip = "t/ramp", .restart = true},
                   Despawn{"nobody"}, Raycast{.origin = {0, 1.5, 5}, .direction = {0, 0, -1}}},
      .tick = 90,
      .key = "wave 1"};
  const CommandId first = *client().send(batch);
  const CommandId later = *client().send(Spawn{"d", "t"});
  run_to(3.5);
  ASSERT_TRUE(client().send(batch));
  run_to(5);
  EXPECT_THAT(server_events(),
              ElementsAre("c 3.00 played t/ramp", "c 4.00 stopped t/ramp", "c 4.10 ended t/ramp"));
  ASSERT_EQ(game.replies.size(), 9);
  EXPECT_EQ(game.replies[0].command, later);
  EXPECT_EQ(game.replies[1].command, first);
  for (const std::size_t start : {1, 5}) {
    EXPECT_EQ(game.replies[start].tick, 90);
    EXPECT_FALSE(game.replies[start].outcome.refusal);
    EXPECT_EQ(game.replies[start + 2].outcome.refusal.value().code, ErrorCode::kNotFound);
    EXPECT_EQ(game.replies[start + 3].outcome.hit.value().joint, "body");
  }
}

TEST_F(Controller, OthersMayNotLoadOrSchedule) {
  Viewer& player = join({.name = "player"});
  ASSERT_TRUE(player.client().send(Load{.path = "examples/assets/hero.mc3.xml"}));
  ASSERT_TRUE(player.client().send(Batch{.commands = {Focus{}}, .tick = 90}));
  run_to(1);
  ASSERT_EQ(player.replies.size(), 2);
  for (const Reply& reply : player.replies) EXPECT_TRUE(reply.outcome.refusal);
  EXPECT_FALSE(room().catalog().rig("hero"));
  EXPECT_EQ(player.client().state(), ConnectionState::kConnected);
}

TEST_F(Controller, APathIsNeverOpenedForARemoteSender) {
  std::string reason;
  world().host().submit(
      {{Load{.path = "examples/assets/hero.mc3.xml"}}},
      [&](const BatchResult& result) { reason = result.outcomes[0].refusal.value().message; });
  run_to(0.1);
  EXPECT_THAT(reason, HasSubstr("a path is not accepted"));
}

TEST_F(Controller, LearnsWhyItWasClosedAndThatItsCommandsWereNotAnswered) {
  apply(Spawn{"c", "t"});
  run_to(2);
  ASSERT_TRUE(client().send(Despawn{"c"}));
  world().host().close_all({ErrorCode::kUnavailable, "the match is over"},
                           sim::World::instant_of(world().now()));
  run_to(3);
  EXPECT_EQ(client().state(), ConnectionState::kClosed);
  EXPECT_EQ(client().close_reason().value().message,
            "the server closed the connection: the match is over");
  EXPECT_EQ(game.replies.at(0).outcome.refusal.value().code, ErrorCode::kUnavailable);
  EXPECT_THAT(game.comings_and_goings, ElementsAre(HasSubstr("entered c"), HasSubstr("left c")));
  EXPECT_TRUE(client().characters().empty());
  EXPECT_FALSE(client().send(Despawn{"c"}));
}

TEST_F(Controller, ReportsItsLink) {
  apply(Spawn{"c", "t"});
  apply(Play{"c", "t/swing"});
  run_to(20);
  const ClientStats stats = client().stats();
  EXPECT_NEAR(stats.round_trip, 0.11, 0.02);
  EXPECT_NEAR(stats.loss, 0.1, 0.06);
  EXPECT_NEAR(stats.delay, now() - client().time(), 0.025);
  EXPECT_NEAR(static_cast<double>(stats.bytes_received), 0.9 * static_cast<double>(game.bytes()),
              0.05 * static_cast<double>(game.bytes()));
  EXPECT_LT(stats.starved, 0.05);
  EXPECT_EQ(stats.connections, 1);
}

TEST(Owner, CannotUndoWhatItsLeavingDoesWithItsLastCommands) {
  Session session;
  session.apply(Spawn{
      .character = "c", .rig = "t", .owner = "me", .when_owner_leaves = WhenOwnerLeaves::kStop});
  const Session::Viewer& owner = session.join({.name = "me"});
  session.run_to(1.01);
  ASSERT_TRUE(owner.client().send(Play{.character = "c", .clip = "t/ten", .looped = true}));
  ASSERT_TRUE(owner.client().send(Focus{.position = Position{}}));
  session.world().update(*owner.peer);
  owner.client().close();
  session.run_to(2);
  EXPECT_EQ(session.world().host().counters().commands_applied, 2);
  EXPECT_EQ(session.room().find("c")->timeline().playing("t/ten", session.room().time()), nullptr);
  EXPECT_TRUE(session.room().foci().empty());
}

TEST(Client, RefusesBadOptionsAndTokens) {
  EXPECT_THAT(Client::connect({}, {.tolerance = 0}).error().message, HasSubstr("tolerance 0"));
  EXPECT_THAT(Client::connect({}, {.budget = 10}).error().message, HasSubstr("budget 10"));
  EXPECT_THAT(Client::connect(Bytes(2048)).error().message, HasSubstr("token"));
}

// Feeds a clock at 60 frames a second from a 30 Hz source whose time is `source_at(local time)`.
template <typename SourceAt, typename Check>
void play_out(double seconds, SourceAt source_at, Check check) {
  const TickRate rate(30);
  playout::PlayoutClock clock(rate.interval());
  RoomTime last = RoomTime::min();
  for (int frame = 0; frame < seconds * 60; ++frame) {
    const double now = frame / 60.0;
    clock.observe(rate.time_of(rate.at_or_before(RoomTime(from_seconds(source_at(now))))));
    clock.advance(Instant(from_seconds(1e6 + now)));
    ASSERT_GE(clock.time(), std::exchange(last, clock.time()));
    check(now, source_at(now) - to_seconds(clock.time()));
  }
}

TEST(PlayoutClock, FollowsASourceThatDriftsEitherWay) {
  for (const double speed : {0.998, 1.002}) {
    play_out(
        120, [&](double now) { return now * speed; },
        [](double now, double delay) { ASSERT_NEAR(delay, 0.075, 0.025) << now; });
  }
}

TEST(PlayoutClock, WaitsForASourceThatLostTimeAndCatchesUpWithOneThatGained) {
  for (const double shift : {-2.0, -0.15, 0.2, 5.0}) {
    play_out(
        20, [&](double now) { return now < 5 ? now : std::max(5.0, now + shift); },
        [](double now, double delay) {
          EXPECT_TRUE(now < 12 || std::abs(delay - 0.075) < 0.025) << delay << " at " << now;
        });
  }
}

}  // namespace
}  // namespace posewire::test
