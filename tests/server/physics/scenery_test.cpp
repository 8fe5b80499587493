// Solids, and bodies that fall on them.
#include "server/physics/scenery.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "server/content/formats/import.h"
#include "tests/server/physics/stage.h"
#include "tests/support/files.h"
#include "tests/support/made_meshes.h"

namespace posewire::test {
namespace {

using Boxes = std::vector<SolidBox>;

std::shared_ptr<const physics::Obstacle> obstacle_of(const Boxes& boxes, bool as_mesh = false) {
  if (!as_mesh) return std::make_shared<const physics::Obstacle>(boxes);
  return std::make_shared<const physics::Obstacle>(
      *formats::import_mesh_bytes(level_glb(boxes), "level"));
}

SolidBox slab(double top, float thickness = 0.2F) {
  return {{0, top - thickness / 2, 0}, {40, thickness, 40}};
}

// From a landing at the origin, twelve steps go down along Z to a floor.
Boxes flight_of_stairs(const glm::dvec3& at = {0, 0, 0}) {
  Boxes boxes{{to_plain(at + glm::dvec3(0, -2, -1.9)), {20, 4, 4}},
              {to_plain(at + glm::dvec3(0, -3.1, 0)), {60, 1, 60}}};
  for (int step = 1; step <= 12; ++step)
    boxes.push_back(
        {to_plain(at + glm::dvec3(0, -0.2 * step - 2, 0.25 * step - 0.025)), {20, 4, 0.25F}});
  return boxes;
}

// Of the joint that is furthest inside any of these upright boxes.
double depth_in(const Boxes& boxes, const Stage& stage) {
  const anim::JointSet body = physics::body_joints(stage.rig());
  const std::vector<glm::dvec3> places = stage.positions();
  double deepest = 0;
  for (std::size_t joint = 0; joint < places.size(); ++joint) {
    for (const SolidBox& box : boxes) {
      const glm::dvec3 inside =
          glm::dvec3(to_glm(box.size)) / 2.0 - glm::abs(places[joint] - to_glm(box.center));
      if (body[joint] && inside.x > 0 && inside.z > 0)
        deepest = std::max(deepest, std::min(inside.y, inside.z));
    }
  }
  return deepest;
}

RigPointer hero_rig() {
  return import_bundle("examples/assets/hero.mc3.xml").rigs[0].rig;
}

RigPointer skinned_rig() {
  return formats::import_bytes(skinned_person_glb(), {"p"})->bundle.rigs[0].rig;
}

struct Site : Stage {
  Site(RigPointer rig, const Boxes& boxes, bool as_mesh = false, const Placement& start = {})
      : Stage(std::move(rig), 30, start) {
    EXPECT_TRUE(scenery.set("level", obstacle_of(boxes, as_mesh)));
    environment.scenery = &scenery;
  }
  physics::Scenery scenery;
};

// The parameter says whether the solids are meshes.
class OnSolids : public testing::TestWithParam<bool> {};
INSTANTIATE_TEST_SUITE_P(BoxesAndMeshes, OnSolids, testing::Bool());

TEST_P(OnSolids, ARayFindsTheNearestFaceWithinItsReach) {
  physics::Scenery scenery;
  const Quat tilt = to_plain(glm::angleAxis(0.5F, glm::vec3(0, 0, 1)));
  ASSERT_TRUE(scenery.set("floor", obstacle_of({slab(-5)}, GetParam())));
  ASSERT_TRUE(scenery.set("ramp", obstacle_of({{{0, 0, 0}, {4, 2, 4}, tilt}}, GetParam())));
  const auto hit = scenery.cast({0, 10, 0}, {0, -1, 0}, INFINITY).value();
  EXPECT_EQ(hit.name, "ramp");
  EXPECT_NEAR(hit.distance, 10 - 1 / std::cos(0.5), 1e-5);
  EXPECT_NEAR(hit.normal.x, -std::sin(0.5), 1e-5);
  EXPECT_FALSE(scenery.cast({0, 10, 0}, {0, -1, 0}, 8));
  EXPECT_FALSE(scenery.cast({0, 10, 0}, {0, 1, 0}, INFINITY));
  EXPECT_EQ(scenery.cast({9, 10, 9}, {0, -1, 0}, 99).value().name, "floor") << "on a shared edge";

  ASSERT_TRUE(scenery.set("ramp", nullptr));
  EXPECT_NEAR(scenery.cast({0, 10, 0}, {0, -1, 0}, 99).value().distance, 15, 1e-6);
  ASSERT_TRUE(scenery.set("floor", nullptr));
  EXPECT_TRUE(scenery.empty());
}

TEST(Scenery, AMeshKeepsItsPlaceFarFromTheOrigin) {
  const Bytes file = level_glb(Boxes{{{0, 0, 0}, {2, 2, 2}}},
                               R"([{"mesh": 0, "translation": [100000000.125, 0, 0]}])");
  physics::Scenery scenery;
  ASSERT_TRUE(scenery.set(
      "far", std::make_shared<const physics::Obstacle>(*formats::import_mesh_bytes(file, "far"))));
  EXPECT_NEAR(scenery.cast({1e8 - 5, 0.3, 0.1}, {1, 0, 0}, 9).value().distance, 4.125, 1e-6);
}

TEST(Scenery, RefusesWhatIsPastItsLimitAndKeepsWhatItHad) {
  physics::Scenery scenery;
  const auto many = obstacle_of(Boxes(4096, slab(0)));
  for (int index = 0; index < 16; ++index) ASSERT_TRUE(scenery.set(std::to_string(index), many));
  const Status refused = scenery.set("more", obstacle_of({slab(1)}));
  ASSERT_FALSE(refused);
  EXPECT_EQ(refused.error().message, "the room would be over its limit of 65536 boxes");
  EXPECT_NEAR(scenery.cast({0, 5, 0}, {0, -1, 0}, 9).value().distance, 5, 1e-6);
  EXPECT_TRUE(scenery.set("0", obstacle_of({slab(1)}))) << "what it replaces does not count";
}

void expect_tumbles(const RigPointer& rig, bool as_mesh, const std::string& chest, float shove) {
  const Boxes stairs = flight_of_stairs();
  Site site(rig, stairs, as_mesh);
  site.drive(ragdoll());
  site.impulse({.joint = chest, .linear = {shove / 10, 0, shove}});
  ASSERT_TRUE(site.run_until_asleep(15));
  EXPECT_LT(depth_in(stairs, site), 0.02);
  EXPECT_LT(site.position(chest).y, -0.5);
  EXPECT_GT(site.position(chest).y, -2.6);
}

TEST_P(OnSolids, ARagdollTumblesDownStairsAndSleepsOnThem) {
  for (const RigPointer& rig : {hero_rig(), skeleton_rig(), skinned_rig()}) {
    for (const float shove : {150.0F, 220.0F, 300.0F}) {
      SCOPED_TRACE(testing::Message() << rig->joints()[0].name << " " << shove);
      expect_tumbles(rig, GetParam(), "Chest", shove);
    }
  }
}

TEST_P(OnSolids, ARealCharacterTumblesDownStairs) {
  SKIP_WITHOUT_CORPUS();
  const RigPointer rogue = import_bundle(corpus_folder() / "humanoids/Rogue.glb").rigs.at(0).rig;
  for (const float shove : {300.0F, 450.0F}) expect_tumbles(rogue, GetParam(), "chest", shove);
}

TEST_P(OnSolids, AHardLandingNeverThrowsARagdoll) {
  const RigPointer rig = hero_rig();
  for (int fall = 0; fall < 30; ++fall) {
    const glm::quat facing = glm::angleAxis(static_cast<float>(fall), glm::vec3(0, 1, 0));
    Site site(rig, {slab(-5)}, GetParam(), {.rotation = facing});
    site.drive(ragdoll());
    site.impulse({.joint = "Chest", .linear = {0, 0, 40 + 5.0F * static_cast<float>(fall)}});
    double lowest = 9;
    for (int tick = 0; tick < 60; ++tick) {
      site.tick();
      const double height = (site.position("Hips").y + site.position("Chest").y) / 2;
      lowest = std::min(lowest, height);
      ASSERT_LT(height, lowest + 0.5) << "fall " << fall;
    }
  }
}

TEST(Stairs, AreTheSameFarFromTheOrigin) {
  const glm::dvec3 far(1e8, 1e5, -1e8);
  const Boxes stairs = flight_of_stairs(far);
  Site site(hero_rig(), stairs, false, {far});
  site.drive(ragdoll());
  site.impulse({.joint = "Chest", .linear = {0, 0, 200}});
  ASSERT_TRUE(site.run_until_asleep(15));
  EXPECT_LT(depth_in(stairs, site), 0.02);
  EXPECT_NEAR(site.position("Hips").y, far.y - 1.5, 1.1);
}

TEST_P(OnSolids, AThinRoofStopsALongFall) {
  Site site(skeleton_rig(), {slab(-60, 0.01F)}, GetParam());
  site.drive(ragdoll());
  ASSERT_TRUE(site.run_until_asleep(20));
  for (const glm::dvec3& place : site.positions()) EXPECT_NEAR(place.y, -59.6, 0.41);
}

TEST_P(OnSolids, LegsThatStartInAFloorComeOutOnTop) {
  Site site(skeleton_rig(), {slab(0.25, 3)}, GetParam());
  site.drive(ragdoll());
  ASSERT_TRUE(site.run_until_asleep(10));
  for (const glm::dvec3& place : site.positions()) EXPECT_GT(place.y, 0.245);
}

TEST_P(OnSolids, ABoxRestsOnAGentleSlopeAndSlidesDownASteepOne) {
  for (const float angle : {0.44F, 0.9F}) {
    const glm::quat tilt = glm::angleAxis(angle, glm::vec3(1, 0, 0));
    const glm::dvec3 below(tilt * glm::vec3(0, -0.6F, 0));
    Site site(make_rig({{.name = "Body", .box = anim::Box{.size = {1, 0.2F, 1}}}}),
              {{to_plain(below), {40, 1, 40}, to_plain(tilt)}}, GetParam(), {.rotation = tilt});
    site.drive(ragdoll());
    site.run(2 + 1.0 / 30);
    const double pull = std::max(0.0, 9.81 * (std::sin(angle) - 0.8 * std::cos(angle)));
    EXPECT_NEAR(glm::length(site.position("Body")), pull * 2, 0.02 + 0.1 * pull);
    EXPECT_EQ(site.articulation().asleep(), pull == 0);
  }
}

TEST_P(OnSolids, TheSeamsOfAFloorDoNotTripASlidingBox) {
  Boxes tiles;
  for (int tile = -2; tile < 12; ++tile) tiles.push_back({{0, -0.6, 0.5 * tile}, {4, 1, 0.5F}});
  Site site(make_rig({{.name = "Body", .box = anim::Box{.size = {1, 0.2F, 1}}}}), tiles,
            GetParam());
  site.drive({.kinematic = false, .linear_strength = 0, .angular_strength = 0, .mass = 1});
  site.impulse({.joint = "Body", .linear = {0, 0, 7}});
  site.animate = [&](double) { EXPECT_NEAR(site.position("Body").y, 0, 2e-3); };
  ASSERT_TRUE(site.run_until_asleep(3));
  EXPECT_NEAR(site.position("Body").z, 49 / (2 * 0.8 * 9.81), 0.15);
}

TEST_P(OnSolids, APlankLiesAcrossTwoRailsThatItsCornersMiss) {
  const Boxes rails{{{0, -1, -0.3}, {4, 1, 0.05F}}, {{0, -1, 0.3}, {4, 1, 0.05F}}};
  Site site(make_rig({{.name = "Body", .box = anim::Box{.size = {0.4F, 0.2F, 2}}}}), rails,
            GetParam());
  site.drive(ragdoll());
  ASSERT_TRUE(site.run_until_asleep(3));
  EXPECT_NEAR(site.position("Body").y, -0.4, 2e-3);
}

TEST(Sleep, EndsOnlyWhenASolidNearbyChanges) {
  Site site(hero_rig(), {slab(0)});
  site.environment.ground = -3;
  site.drive(ragdoll());
  ASSERT_TRUE(site.run_until_asleep(10));
  ASSERT_TRUE(site.scenery.set("elsewhere", obstacle_of({slab(50)})));
  site.tick();
  EXPECT_TRUE(site.articulation().asleep());

  ASSERT_TRUE(site.scenery.set("level", obstacle_of({slab(-1)})));
  ASSERT_TRUE(site.run_until_asleep(10));
  EXPECT_NEAR(site.position("Hips").y, -0.8, 0.2);
  ASSERT_TRUE(site.scenery.set("level", nullptr));
  ASSERT_TRUE(site.run_until_asleep(10));
  EXPECT_NEAR(site.position("Hips").y, -2.8, 0.2);
}

void expect_gets_up_above(double floor, Stage& stage) {
  stage.drive(ragdoll());
  stage.impulse({.joint = "Chest", .linear = {20, 0, -120}});
  ASSERT_TRUE(stage.run_until_asleep(10));
  stage.root.position = {stage.position("Hips").x, floor, stage.position("Hips").z};
  stage.drive({.kinematic = true, .linear_strength = 1, .angular_strength = 1, .fade = 1});
  stage.tick();
  do {
    const glm::dvec3 hips = stage.position("Hips");
    stage.tick();
    ASSERT_GT(std::ranges::min(stage.positions(), {}, &glm::dvec3::y).y, floor - 0.005);
    ASSERT_LT(glm::distance(stage.position("Hips"), hips), 0.1);
  } while (!stage.articulation().idle());
  EXPECT_EQ(stage.pose(), stage.animated);
}

TEST_P(OnSolids, GettingUpStaysAboveAFloorAndUnderACeiling) {
  for (const RigPointer& rig : {hero_rig(), skeleton_rig(), skinned_rig()}) {
    Site site(rig, {slab(7), slab(10)}, GetParam(), {{0, 7, 0}});
    expect_gets_up_above(7, site);
  }
}

TEST(Ground, GettingUpStaysAboveIt) {
  Stage stage(hero_rig());
  stage.environment.ground = 0;
  expect_gets_up_above(0, stage);
}

}  // namespace
}  // namespace posewire::test
