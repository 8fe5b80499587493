#include <gtest/gtest.h>

#include "tests/support/stage.h"

namespace posewire::test {
namespace {

// From 5 m in front of the test rig, at a height and a distance along x.
Raycast shot(double x, double y, std::optional<double> time = std::nullopt) {
  return {.origin = {x, y, 5}, .direction = {0, 0, -2}, .time = time};
}

std::string joint_hit(Stage& stage, const Raycast& ray) {
  const std::optional<Hit> hit = stage.room().raycast(ray);
  return hit ? hit->joint : "miss";
}

TEST(Raycast, HitsCapsulesAlongTheBonesOfARigWithNoBoxes) {
  Stage stage;
  stage.run_to(0.1);
  const Hit hit = stage.room().raycast(shot(0, 1.5)).value();
  EXPECT_EQ(hit.character, "c");
  EXPECT_EQ(hit.joint, "body");
  EXPECT_NEAR(hit.distance, 4.8, 1e-5);  // A bone of 1 m has a radius of 0.2.
  EXPECT_EQ(joint_hit(stage, shot(0.19, 2.5)), "arm");
  EXPECT_EQ(joint_hit(stage, shot(0.21, 2.5)), "miss");
  EXPECT_EQ(joint_hit(stage, shot(0, 0.85)), "body");
  EXPECT_EQ(joint_hit(stage, shot(0, 3.5)), "hand");
  EXPECT_EQ(joint_hit(stage, {.origin = {0, 1.5, 5}, .direction = {0, 0, 1}}), "miss");
  EXPECT_EQ(joint_hit(stage, {.origin = {0, 1.5, 5}, .direction = {0, 0, -1}, .ignore = {"c"}}),
            "miss");
}

TEST(Raycast, HitsTheBoxesOfARigThatHasThemFarFromTheOrigin) {
  Stage stage(20, {.rig = "r6", .position = {1e5, 0, 0}, .rotation = {0, 1, 0, 1}});
  stage.run_to(0.1);
  // Turned a quarter, it shows its left arm: 1 stud wide, 1.5 from its middle.
  const Hit hit = stage.room().raycast(shot(1e5, 0)).value();
  EXPECT_EQ(hit.joint, "Left Arm");
  EXPECT_NEAR(hit.distance, 3, 1e-4);
}

TEST(Raycast, HitsShapesThatAreSetUntilTheyAreTakenAway) {
  Stage stage;
  stage.run_to(0.1);
  EXPECT_EQ(joint_hit(stage, shot(9, 3)), "miss");
  stage.apply(SetShapes{.shapes = {{.joint = "hand", .center = {9, 0, 0}, .size = {1, 1, 4}}}});
  EXPECT_NEAR(stage.room().raycast(shot(9, 3)).value().distance, 3, 1e-5);
  EXPECT_EQ(joint_hit(stage, shot(0, 1.5)), "miss");
  stage.apply(SetShapes{});
  EXPECT_EQ(joint_hit(stage, shot(0, 1.5)), "body");
}

TEST(Rewind, TakesRootTracksAndOutsidePosesAllFromTheTimeAsked) {
  Stage stage;
  stage.apply(Play{.clip = "t/long", .fade = 0, .mask = {"hand"}});
  for (int tick = 0; tick <= 20; ++tick) {
    stage.apply(Move{.position = Position{tick * 1.0, 0, 0}});
    stage.apply(SetPose{.joints = {{"body", Vec3{0, 1 - 0.04F * static_cast<float>(tick), 0}}}});
    if (tick == 15) stage.apply(Stop{.track = "t/long", .fade = 0});
    stage.run_to((tick + 1) / 20.0);
  }
  // At 0.525 s: the root is at 10.5, the hand 0.525 further, and the body has sunk by 0.42.
  EXPECT_EQ(joint_hit(stage, shot(11.025, 3.7, 0.525)), "hand");
  EXPECT_EQ(joint_hit(stage, shot(11.025, 3.85, 0.525)), "miss");
  EXPECT_EQ(joint_hit(stage, shot(11.025, 3.7)), "miss");
}

TEST(Rewind, ClampsClaimedTimesAndNeverSlidesThroughATeleport) {
  Stage stage;
  for (int tick = 0; tick <= 40; ++tick) {
    stage.apply(
        Move{.position = Position{tick < 30 ? tick : 1000.0, 0, 0}, .teleport = tick == 30});
    stage.run_to((tick + 1) / 20.0);
  }
  EXPECT_EQ(joint_hit(stage, shot(20, 1.5, -1e300)), "body");  // One second back, at most.
  EXPECT_EQ(joint_hit(stage, shot(1000, 1.5, 1e300)), "body");
  EXPECT_EQ(joint_hit(stage, shot(29, 1.5, 1.49)), "body");
  EXPECT_EQ(joint_hit(stage, shot(1000, 1.5, 1.5)), "body");
}

TEST(Rewind, RemembersWherePhysicsPutAJoint) {
  Stage stage(30);
  stage.apply(Drive{.joints = {"arm"}, .kinematic = false, .angular_strength = 0.02F});
  stage.apply(Impulse{.joint = "arm", .linear = {400, 0, 0}});
  EXPECT_EQ(stage.pose_at(0).joint(1).rotation, kNoRotation);  // It first acts after its own tick.
  const anim::Pose struck = stage.pose_at(0.2);
  EXPECT_GT(angle_between(struck.joint(1).rotation, kNoRotation), 0.05);
  EXPECT_NE(stage.pose_at(0.9), struck);
  EXPECT_EQ(stage.pose_at(0.2), struck);
}

}  // namespace
}  // namespace posewire::test
