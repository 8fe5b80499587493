// An owner's root: moved by the owner, corrected by the server, or placed by the game alone.
#include "tests/client_sdk/owner_session.h"

namespace posewire::test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;

class OwnRoot : public testing::Test, protected OwnerSession {
 protected:
  double own_x() const { return own().root().position.x; }

  // As a game should: each step starts from where the character is drawn.
  void step(double speed) const {
    Position position = own().root().position;
    position.x += speed * kFrame;
    send(Move{"c", position});
    EXPECT_NEAR(own_x(), position.x, 1e-9);
  }
};

TEST_F(OwnRoot, ShowsAMoveAtOnceAndItsConfirmationMovesNothing) {
  constexpr Quat kTurn{0, 0.6F, 0, 0.8F};
  send(Move{"c", Position{3.3, 0, 1}, kTurn});
  EXPECT_EQ(own_x(), 3.3);
  EXPECT_NEAR(own().world_pose()[0].position.x, 3.3, 1e-6);
  me.on_frame = [&] {
    EXPECT_NEAR(own_x(), 3.3, 0.0005);
    EXPECT_NEAR(own().root().rotation.y, 0.6, 0.0005);
  };
  run_to(6);
  EXPECT_NEAR(seen().root().position.x, 3.3, 0.001);
  EXPECT_NEAR(truth().root().rotation.y, 0.6, 0.0001);
  EXPECT_EQ(me.replies.size(), 1);
  EXPECT_THAT(refusals(), IsEmpty());
}

TEST_F(OwnRoot, ReachesOthersAtAnEvenPaceThroughJitterAndLoss) {
  me.peer->up.configure({.delay = from_seconds(0.06), .jitter = from_seconds(0.03), .loss = 0.05});
  me.on_frame = [&] { step(6); };
  run_to(6);
  sim::Histogram unevenness;
  world().after_tick = [&, last = truth().root().position.x](const room::Room&) mutable {
    const double x = truth().root().position.x;
    unevenness.add(std::abs(x - std::exchange(last, x) - 6.0 / 30));
  };
  run_to(16);
  EXPECT_LT(unevenness.quantile(0.95), 0.02) << "a tenth of a tick's step";
  EXPECT_NEAR(own_x() - truth().root().position.x, 6 * 0.18, 6 * 0.07);

  me.on_frame = nullptr;
  const double stop = own_x();
  run_to(18);
  EXPECT_NEAR(truth().root().position.x, stop, 0.0001);
  EXPECT_THAT(refusals(), IsEmpty());
}

TEST_F(OwnRoot, IsCorrectedSmoothlyByAControllerAndMovesInFlightDoNotUndoThat) {
  Strides strides(0);
  me.on_frame = [&] {
    step(3);
    strides(own_x());
  };
  run_to(4);
  apply(Move{"c", Position{4, 0, 0}});  // It had got to 6.
  run_to(4.15);
  EXPECT_EQ(truth().root().position.x, 4);
  run_to(5);
  // It heard after about 0.17 s, and ran on for the rest of the second.
  EXPECT_NEAR(own_x(), 4 + 3 * 0.83, 0.15);
  EXPECT_LT(strides.longest, 2.6 / 15) << "2.5 m over a quarter of a second";
  EXPECT_THAT(refusals(), Each(HasSubstr("corrected")));
  me.on_frame = nullptr;
  run_to(7);
  EXPECT_NEAR(own_x(), truth().root().position.x, 0.001);
}

TEST_F(OwnRoot, CannotUndoACorrectionFromWithinABatchEither) {
  require(me.client().send(Batch{{Move{"c", Position{1, 0, 0}}}}));
  run_for(0.04);
  apply(Move{"c", Position{15, 0, 0}});
  run_to(4);
  EXPECT_EQ(truth().root().position.x, 15);
  require(me.client().send(Batch{{Move{"c", Position{14, 0, 0}}}}));
  run_to(5);
  EXPECT_EQ(truth().root().position.x, 14);
}

TEST_F(OwnRoot, CutsToATeleport) {
  me.on_frame = [&] {
    step(3);
    EXPECT_TRUE(own_x() < 7 || own_x() > 499.9) << own_x();
  };
  run_to(4);
  apply(Move{.character = "c", .position = Position{500, 0, 0}, .teleport = true});
  run_to(5);
  EXPECT_NEAR(own_x(), 500 + 3 * 0.83, 0.15);
  EXPECT_GT(truth().root().position.x, 501);
}

TEST_F(OwnRoot, IsHeldToTheSpeedLimitAndBlendsBackWithTheReason) {
  Strides strides(0);
  world().after_tick = [&](const room::Room&) { strides(truth().root().position.x); };
  me.on_frame = [&] { send(Move{"c", Position{100 * (now() - 2), 0, 0}}); };
  run_to(5);
  me.on_frame = nullptr;
  run_to(8);
  EXPECT_NEAR(strides.longest, 20.0 / 30, 1e-6);
  EXPECT_THAT(truth().root().position.x, testing::AllOf(testing::Gt(30), testing::Lt(70)));
  EXPECT_NEAR(own_x(), truth().root().position.x, 0.001);
  EXPECT_THAT(refusals(), testing::Contains(HasSubstr("limit of 20 m a second")));
}

TEST_F(OwnRoot, SurvivesAnOutageAtASprintWithNoCorrection) {
  me.peer->up.configure({.delay = from_seconds(0.075), .outages = {outage(3, 5)}});
  me.on_frame = [&] { step(8); };
  run_to(8);
  EXPECT_NEAR(own_x(), 8 * 6, 0.2);
  EXPECT_NEAR(truth().root().position.x, own_x() - 1.5, 1);
  EXPECT_THAT(refusals(), IsEmpty());
}

TEST_F(OwnRoot, StopsAtAWallThatTheVetoPutsUp) {
  room().set_veto([](std::string_view /*viewer*/, const Command& command) {
    return std::get<Move>(command).position->x > 2 ? Error{ErrorCode::kForbidden, "a wall"}
                                                   : Status();
  });
  me.on_frame = [&] { step(3); };
  run_to(5);
  me.on_frame = nullptr;
  run_to(7);
  EXPECT_NEAR(truth().root().position.x, 1.95, 0.06);
  EXPECT_NEAR(own_x(), truth().root().position.x, 0.001);
  EXPECT_THAT(refusals(), testing::Contains("move: a wall"));
}

TEST_F(OwnRoot, IsPlacedByTheGameAloneAndThenHandedBack) {
  require(me.client().set_local_root("c", WorldTransform{{3, 0, 0}}));
  EXPECT_EQ(own().world_pose()[0].position.x, 3);
  apply(Move{"c", Position{2, 0, 0}});
  run_to(3);
  EXPECT_EQ(own_x(), 3);
  EXPECT_NEAR(seen().root().position.x, 2, 0.001);
  EXPECT_THAT(me.replies, IsEmpty());

  require(me.client().set_local_root("c", std::nullopt));
  Strides strides(3);
  me.on_frame = [&] { strides(own_x()); };
  run_to(4);
  EXPECT_NEAR(own_x(), 2, 0.001);
  EXPECT_NEAR(strides.longest, 1.0 / 15, 0.01);
  EXPECT_TRUE(
      fails_with(me.client().set_local_root("c", WorldTransform{{NAN, 0, 0}}), "not a finite"));
  EXPECT_TRUE(fails_with(me.client().set_local_root("nobody", std::nullopt), "not in sight"));
}

TEST(OwnRootRules, AMoveNeedsOwnerMovesAndMayNotTeleport) {
  OwnerSession fixed(Mode::kJoints, {});
  fixed.send(Move{"c", Position{1, 0, 0}});
  EXPECT_EQ(fixed.own().root().position.x, 0);
  fixed.run_to(3);
  EXPECT_THAT(fixed.refusals(), testing::ElementsAre(HasSubstr("without owner_moves")));

  OwnerSession free;
  free.send(Move{.character = "c", .position = Position{1, 0, 0}, .teleport = true});
  free.run_to(3);
  EXPECT_THAT(free.refusals(), testing::ElementsAre(HasSubstr("only a controller may teleport")));
  EXPECT_EQ(free.truth().root().position.x, 0);
}

}  // namespace
}  // namespace posewire::test
