// Whole characters of every kind: falling, sleeping, waking and getting up.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "tests/server/physics/stage.h"
#include "tests/support/files.h"

namespace posewire::test {
namespace {

anim::Bundle hero() {
  return import_bundle("examples/assets/hero.mc3.xml");
}

// The heights of the lowest and the highest joint.
std::pair<double, double> extent(const Stage& stage) {
  const auto [lowest, highest] = std::ranges::minmax(stage.positions(), {}, &glm::dvec3::y);
  return {lowest.y, highest.y};
}

// Every joint but the few that let the body go keeps its translation, and its swing limit.
void expect_attached(const Stage& stage, const anim::Pose& standing, int most_released) {
  int released = 0;
  for (std::size_t joint = 0; joint < standing.joint_count(); ++joint) {
    const Trs shown = stage.pose().joint(joint);
    if (shown.translation != standing.joint(joint).translation) {
      ++released;
    } else {
      EXPECT_LT(angle_between(shown.rotation, stage.rig().joints()[joint].rest.rotation), 1.05)
          << stage.rig().joints()[joint].name;
    }
  }
  EXPECT_LE(released, most_released);
}

void expect_falls_and_sleeps(Stage& stage, const std::string& shoved, int most_released) {
  stage.tick();
  const anim::Pose standing = stage.pose();
  const auto [lowest, highest] = extent(stage);
  const double height = highest - lowest;
  stage.environment.ground = lowest - 0.3 * height;
  stage.environment.gravity.y = static_cast<float>(-6 * height);
  stage.impulse({.joint = shoved, .linear = {1, 0, 2}});
  stage.animate = [&](double) {
    EXPECT_GT(extent(stage).first, *stage.environment.ground - 0.02 * height) << stage.time();
  };
  ASSERT_TRUE(stage.run_until_asleep(12));
  EXPECT_LT(extent(stage).second, *stage.environment.ground + 0.7 * height);
  expect_attached(stage, standing, most_released);
}

TEST(Ragdoll, OneCommandDropsAnyOfOurRigs) {
  for (const auto& [rig, joint, released] : {std::tuple{hero().rigs[0].rig, "Chest", 1},
                                             {r15_rig(), "Head", 1},
                                             {r6_rig(), "Head", 1},
                                             {skeleton_rig(), "Chest", 4}}) {
    SCOPED_TRACE(rig->joints()[1].name);
    Stage stage(rig);
    stage.drive(ragdoll());
    expect_falls_and_sleeps(stage, joint, released);
  }
}

TEST(Ragdoll, ReleasingOnlyTheTopJointIsEnough) {
  for (const RigPointer& rig : {hero().rigs[0].rig, r15_rig(), skeleton_rig()}) {
    const std::string& top = rig->joints()[0].name;
    SCOPED_TRACE(top);
    Stage stage(rig);
    stage.drive({.kinematic = false, .angular_strength = 0, .swing_limit = 1});
    stage.drive({.joints = {top}, .linear_strength = 0});
    expect_falls_and_sleeps(stage, "Head", 1);
  }
}

TEST(Ragdoll, RealSkeletonsFallAndSleep) {
  SKIP_WITHOUT_CORPUS();
  for (const auto& [file, scale] : {std::pair{"gltf/AnimationLibrary_Godot_Standard.gltf", 1.0},
                                    {"gltf/cesium_man.gltf", 1},
                                    {"bvh/02_01.bvh", 0.056},
                                    {"bvh/02_01.bvh", 1}}) {
    SCOPED_TRACE(file);
    Stage stage(import_bundle(corpus_folder() / file, scale).rigs.at(0).rig);
    stage.drive(ragdoll());
    expect_falls_and_sleeps(stage, stage.rig().joints()[6].name, 5);
  }
}

TEST(Ragdoll, WithItsTopJointHeldItHangsThere) {
  Stage stage(hero().rigs[0].rig);
  stage.drive({.kinematic = false, .angular_strength = 0});
  stage.impulse({.joint = "Head", .linear = {0, 0, 5}});
  stage.run(4);
  EXPECT_NEAR(stage.position("Hips").y, 0.97, 0.01);
  EXPECT_LT(stage.position("Head").y, 0.7);
  EXPECT_EQ(stage.local("Neck").translation, stage.animated.joint(3).translation);
}

TEST(Ragdoll, ALimbWithNoLinearStrengthComesOff) {
  Stage stage(r15_rig());
  stage.drive({.joints = {"LeftLowerArm", "LeftHand"},
               .kinematic = false,
               .linear_strength = 0,
               .angular_strength = 0});
  stage.run(1);
  EXPECT_LT(stage.position("LeftLowerArm").y, -4);
  EXPECT_EQ(stage.local("LeftHand").translation, glm::vec3(0));
}

TEST(Ragdoll, ASwingLimitHoldsAnArmUpAndEasesInWhenPassed) {
  Stage stage(chain_rig(1, {0.4F, 0, 0}));
  stage.drive({.joints = {"0"}, .kinematic = false, .angular_strength = 0, .swing_limit = 1});
  ASSERT_TRUE(stage.run_until_asleep(3));
  EXPECT_NEAR(stage.worst_angle(), 1, 0.005);
  stage.drive({.swing_limit = 0});
  for (int tick = 0; tick < 30; ++tick) {
    const float angle = stage.worst_angle();
    stage.tick();
    EXPECT_NEAR(stage.worst_angle(), angle, 0.11);
  }
  EXPECT_NEAR(stage.worst_angle(), 0, 0.005);
}

TEST(HitReaction, AShovedHeroRocksBackAndRecovers) {
  const anim::Bundle bundle = hero();
  Stage stage(bundle.rigs[0].rig);
  stage.play(bundle.clips.at(0).clip);
  stage.drive({.joints = {"Spine", "Chest", "Head", "LeftUpperArm", "RightUpperArm"},
               .kinematic = false,
               .angular_strength = 0.2F,
               .angular_damping = 2});
  stage.impulse({.joint = "Chest", .linear = {0, 0, -80}});
  stage.run(0.25);
  EXPECT_LT(stage.position("Head").z, -0.15);
  stage.run(2.5);
  EXPECT_LT(stage.worst_angle(), 0.05);
}

TEST(Ragdoll, OneThatStandsPerfectlyBalancedStillFalls) {
  for (const RigPointer& rig : {r15_rig(), r6_rig()}) {
    Stage stage(rig);
    stage.environment.ground = -3;
    stage.drive(ragdoll());
    ASSERT_TRUE(stage.run_until_asleep(10));
    EXPECT_LT(stage.position("Head").y, -1.5);
  }
}

TEST(HitReaction, ASkeletonAtDefaultStrengthStaysUpright) {
  Stage stage(skeleton_rig());
  stage.drive({.kinematic = false});
  stage.run(2);
  EXPECT_GT(stage.position("Head").y, 1.5);
}

TEST(Ground, ABoxSlidesAsFarAsFrictionAllows) {
  Stage stage(make_rig({{.name = "Body", .box = anim::Box{.size = {1, 0.2F, 1}}}}));
  stage.environment.ground = -0.1;
  stage.drive({.kinematic = false, .linear_strength = 0, .angular_strength = 0, .mass = 1});
  stage.impulse({.joint = "Body", .linear = {3, 0, 4}});
  ASSERT_TRUE(stage.run_until_asleep(3));
  EXPECT_NEAR(glm::length(stage.position("Body")), 25 / (2 * 0.8 * 9.81), 0.05);
  EXPECT_NEAR(stage.position("Body").y, 0, 1e-3);
}

TEST(Ground, AKinematicChildHoldsItsParentUp) {
  Stage stage(make_rig({{.name = "Body", .box = anim::Box{.size = glm::vec3(0.2F)}},
                        {.name = "Base", .parent = 0, .rest = {{0, -1, 0}}, .box = anim::Box{}}}));
  stage.environment.ground = -2;
  stage.drive(
      {.joints = {"Body"}, .kinematic = false, .linear_strength = 0, .angular_strength = 0});
  ASSERT_TRUE(stage.run_until_asleep(3));
  EXPECT_NEAR(stage.position("Body").y, -0.5, 1e-3);
  stage.animated.set_joint(1, {{0, -0.8F, 0}});
  ASSERT_TRUE(stage.run_until_asleep(3));
  EXPECT_NEAR(stage.position("Body").y, -0.7, 1e-3);
}

class Fallen : public ::testing::Test {
 protected:
  void SetUp() override {
    stage.environment.ground = 0;
    stage.play(bundle.clips.at(1).clip);
    stage.run(0.5);
    stage.drive(ragdoll());
    ASSERT_TRUE(stage.run_until_asleep(10));
    lying = stage.pose();
  }

  bool wakes() {
    stage.tick();
    return !stage.articulation().asleep();
  }

  anim::Bundle bundle = hero();
  Stage stage{bundle.rigs[0].rig};
  anim::Pose lying;
};

TEST_F(Fallen, StaysBitForBitTheSameWhileClipsPlayAndCut) {
  for (int tick = 0; tick < 90; ++tick) {
    stage.jumped = tick % 10 == 0;
    stage.drive(ragdoll());
    ASSERT_FALSE(wakes());
    ASSERT_EQ(stage.pose(), lying);
  }
}

TEST_F(Fallen, WakesOnAnImpulse) {
  stage.impulse({.joint = "Chest", .linear = {0, 100, 0}});
  EXPECT_TRUE(wakes());
  stage.tick();
  EXPECT_NE(stage.pose(), lying);
  EXPECT_TRUE(stage.run_until_asleep(10));
}

TEST_F(Fallen, WakesWhenAJointGainsStrengthAndIsThenPulledByItsClip) {
  stage.drive({.joints = {"LeftLowerLeg"}, .linear_strength = 1, .angular_strength = 1});
  EXPECT_FALSE(stage.run_until_asleep(3));
}

TEST_F(Fallen, WakesWhenTheGroundGoes) {
  stage.environment.ground.reset();
  stage.run(1);
  EXPECT_LT(stage.position("Hips").y, -4);
}

TEST_F(Fallen, StaysInPlaceWhenTheRootMovesAndGoesAlongWithATeleport) {
  const glm::dvec3 hips = stage.position("Hips");
  stage.root.position.x += 1;
  EXPECT_TRUE(wakes());
  EXPECT_LT(glm::distance(stage.position("Hips"), hips), 1e-3);
  stage.tick();
  stage.root.position.z += 500;
  stage.teleported = true;
  ASSERT_TRUE(stage.run_until_asleep(3));
  EXPECT_LT(glm::distance(stage.position("Hips"), hips + glm::dvec3(0, 0, 500)), 0.01);
}

TEST_F(Fallen, GetsUpSmoothlyWhereItLies) {
  stage.root.position = stage.position("Hips") * glm::dvec3(1, 0, 1) + glm::dvec3(0.5, 0, 0);
  stage.play(bundle.clips.at(0).clip);
  stage.drive({.kinematic = true, .fade = 1});
  stage.tick();
  while (!stage.articulation().idle()) {
    const glm::dvec3 hips = stage.position("Hips");
    stage.tick();
    ASSERT_LT(glm::distance(stage.position("Hips"), hips), 0.07);
  }
  EXPECT_EQ(stage.pose(), stage.animated);
}

TEST(Ragdoll, FallsTheSameWayEveryTimeAndFarFromTheOrigin) {
  const auto fall = [](const glm::dvec3& place) {
    Stage stage(r15_rig(), 30, {place});
    stage.environment.ground = place.y - 3;
    stage.drive(ragdoll());
    stage.impulse({.joint = "Head", .linear = {1, 0, 2}});
    stage.run(3);
    return stage.pose();
  };
  EXPECT_EQ(fall({0, 0, 0}), fall({100'000, 100'000, -100'000}));
}

}  // namespace
}  // namespace posewire::test
