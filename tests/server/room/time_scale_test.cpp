// A character's own clock, with numbers worked out by hand.
#include "tests/server/room/graph_stage.h"

namespace posewire::test {
namespace {

using testing::ElementsAre;

class Clock : public GraphStage {
 protected:
  void scale(float scale) { apply(TimeScale{"c", scale}); }
};

TEST_F(Clock, RunsAtTheCharactersScaleTimesTheRooms) {
  play("t/long");
  run_to(0.5);
  scale(0.5F);
  run_to(1);
  require(room().apply(TimeScale{.scale = 0.5F}));
  apply(Spawn{.character = "late", .rig = "t"});
  EXPECT_NEAR(x_at(2), 0.5 + 0.25 + 0.25, 1e-5);
  EXPECT_EQ(room().find("late")->timeline().time_scale(), 0.5F);
}

TEST_F(Clock, AHitStopDelaysFadesMarkersAndEndsByItsLength) {
  apply(Play{.clip = "t/marked", .fade = 0.4, .end_fade = 0.2});
  run_to(0.1);
  scale(0);
  EXPECT_NEAR(x_at(0.55), 0.25 * 0.1, 1e-6);
  scale(1);
  EXPECT_NEAR(x_at(0.7), 0.5 * 0.2, 1e-6);
  run_to(1.6);
  scale(0.25F);
  EXPECT_THAT(events_until(3),
              ElementsAre("0.00 played t/marked", "0.00 marker t/marked start",
                          "0.75 marker t/marked step left", "1.50 marker t/marked end",
                          "1.50 stopped t/marked", "2.00 ended t/marked"));
}

TEST_F(Clock, HoldsAFadeThatBeginsWhilePausedButNotACut) {
  play("t/ten");
  scale(0);
  run_to(0.1);
  apply(Stop{"", "t/ten", 0.2});
  apply(Play{.clip = "t/arm", .fade = 0});
  EXPECT_NEAR(x_at(4.95, 0), 10, 1e-5);
  EXPECT_NEAR(x_at(4.95, 1), 100, 1e-4);
  scale(2);
  EXPECT_NEAR(x_at(5.05), 5, 1e-4);
}

TEST_F(Clock, IsFollowedByFollowersBlendsParametersAndMachines) {
  play("g/Body");
  apply(Trigger{"", "jump"});
  play("g/Gait");
  apply(Play{.clip = "t/long", .sync_to = "g/Gait"});
  set("x", 1, 1);
  scale(0.5F);
  const std::vector<TrackState> tracks = tracks_at(1);
  EXPECT_NEAR(tracks.at(2).time, 0.5, 1e-9);
  EXPECT_NEAR(tracks.at(3).time, 1, 1e-9);
  EXPECT_NEAR(character().timeline().parameter("x", RoomTime(from_seconds(1))), 0.5, 1e-6);
  EXPECT_THAT(events_with("state", 3), testing::Contains("2.00 state g/Body Ground"));
}

TEST_F(Clock, IsFollowedByThePoseCommandsFade) {
  apply(SetPose{"", {{"body", Vec3{8, 1, 0}}}, 1, 1});
  run_to(0.25);
  scale(0.25F);
  EXPECT_NEAR(x_at(1.25), 4, 1e-4);
}

TEST_F(Clock, IsFollowedByAFallingBody) {
  apply(Drive{.joints = {"body"}, .kinematic = false, .linear_strength = 0, .angular_strength = 0});
  const auto fallen = [this](double seconds) {
    return 1 - pose_at(seconds).joint(0).translation.y;
  };
  run_to(0.5);
  scale(0);
  const float at_the_pause = fallen(0.5);
  EXPECT_NEAR(at_the_pause, 9.81 / 2 * 0.25, 0.03);
  apply(Move{"", Position{5, 0, 0}});
  EXPECT_EQ(fallen(1.95), at_the_pause);
  scale(0.25F);
  EXPECT_NEAR(fallen(4), 9.81 / 2, 0.1);
}

TEST_F(Clock, DoesNotCountTowardAnOwnersSpeedLimit) {
  apply(Spawn{.character = "mine", .rig = "t", .owner = "ann"});
  const room::Sender ann{Role::kOwner, "ann"};
  apply(TimeScale{"mine", 10});
  EXPECT_TRUE(succeeds(attempt(Play{.character = "mine", .clip = "t/ten", .speed = 4}, ann)));
  apply(TimeScale{"mine", 0});
  EXPECT_TRUE(
      fails_with(attempt(Adjust{.character = "mine", .track = "t/ten", .speed = 5}, ann), "limit"));
}

}  // namespace
}  // namespace posewire::test
