// Sweeps, and rays among many characters and solids.
#include <gmock/gmock.h>

#include <random>

#include "tests/server/world/actor.h"
#include "tests/support/require.h"

namespace posewire::test {
namespace {

using testing::ElementsAre;

std::vector<std::string> names_in(const Result<std::vector<Strike>>& strikes) {
  std::vector<std::string> names;
  for (const Strike& strike : require(strikes)) names.push_back(strike.character);
  return names;
}

// "c" turns 170 degrees from +Z toward +X in one tick, with a sword that sticks out 1.5 m.
class Slash : public testing::Test {
 protected:
  void add_post(const std::string& name, double angle, double distance) {
    stage.apply(Spawn{.character = name,
                      .rig = "t",
                      .position = {distance * std::sin(angle), 0, distance * std::cos(angle)}});
    stage.apply(SetShapes{name, {{.joint = "body", .size = {0.01F, 20, 0.01F}}}});
  }
  void slash() {
    stage.apply(Spawn{.character = "sword", .rig = "t"});
    stage.apply(Attach{"sword", "c", "arm", {0, 0, 0.5F}});
    stage.apply(SetShapes{"c", {{.joint = "arm", .radius = 0.6F}}});
    stage.run_to(0.5);
    stage.apply(Move{.rotation = yawed(glm::radians(170.0))});
    stage.run_to(0.55);
  }

  Stage stage;
  Sweep sweep{.character = "sword", .end = {0, 0, 1}, .radius = 0.005F};
};

TEST_F(Slash, StrikesEachThinPostOnItsArcOnceAndInOrder) {
  std::vector<std::string> expected;
  for (int post = 1; post <= 28; ++post)
    add_post(expected.emplace_back(std::to_string(post)), post / 10.0, 1.49);
  add_post("too far", 1.55, 1.53);
  add_post("behind", -0.3, 1);
  slash();
  EXPECT_EQ(names_in(stage.room().sweep(sweep)), expected);

  const Strike middle = require(stage.room().sweep(sweep))[14];
  EXPECT_EQ(middle.joint, "body");
  EXPECT_NEAR(middle.time, 0.475, 0.001);
  EXPECT_NEAR(middle.position.x, 1.49 * std::sin(1.5), 0.01);

  sweep.to = 0.475;
  sweep.from = 0.473;
  sweep.ignore = {"14"};
  EXPECT_THAT(names_in(stage.room().sweep(sweep)), testing::Each(testing::AnyOf("13", "15")));
}

TEST_F(Slash, StrikesOneThatRunsThroughAStillBladeButNotOneThatTeleports) {
  add_post("runner", -1.2, 3);
  add_post("jumper", -1.2, 3);
  stage.run_to(0.2);
  stage.apply(Move{"runner", Position{3, 0, 1}});
  stage.apply(Move{.character = "jumper", .position = Position{3, 0, 1}, .teleport = true});
  stage.run_to(0.25);
  EXPECT_THAT(names_in(stage.room().sweep({.character = "c", .end = {0, 0, 2}})),
              ElementsAre("runner"));
}

TEST_F(Slash, WhatCannotBeSweptIsRefusedWithTheReason) {
  stage.run_to(2);
  EXPECT_TRUE(fails_with(stage.attempt(Sweep{.from = 2, .to = 1}), "from is later than to"));
  EXPECT_THAT(stage.room().sweep({.character = "c", .joint = "hnad"}).error().message,
              testing::HasSubstr("did you mean 'hand'"));
  stage.apply(Spawn{.character = "new", .rig = "t"});
  EXPECT_THAT(stage.room().sweep({.character = "new"}).error().message,
              testing::HasSubstr("had not spawned"));
}

TEST(Rays, StopAtAWallAndPassTheShootersOwnGun) {
  Stage stage;
  stage.apply(Spawn{.character = "gun", .rig = "t"});
  stage.apply(Attach{.character = "gun", .parent = "c", .position = {0, 0, 1}});
  stage.apply(Spawn{.character = "foe", .rig = "t", .position = {0, 0, 50}});
  stage.run_to(0.1);
  const Raycast ray{.origin = to_plain(true_joint(stage.room(), "c", "arm").position),
                    .direction = {0, 0, 1},
                    .ignore = {"c"}};
  EXPECT_EQ(stage.room().raycast(ray).value().character, "foe");
  stage.apply(SetSolid{.name = "wall", .boxes = {{{0, 0, 49}, {9, 9, 0.1F}}}});
  EXPECT_FALSE(stage.room().raycast(ray));
  stage.apply(SetSolid{.name = "wall", .boxes = {{{0, 0, 51}, {9, 9, 0.1F}}}});
  EXPECT_TRUE(stage.room().raycast(ray));
}

// The index and the bounds may only save work: each ray must find what testing everyone finds.
TEST(Rays, InACrowdFindWhatTestingEveryoneFinds) {
  Stage stage;
  room::Room& room = stage.room();
  std::mt19937 random(7);
  const auto within = [&](double range) {
    return std::uniform_real_distribution(-range, range)(random);
  };
  constexpr int kCrowd = 60;
  for (int index = 0; index < kCrowd; ++index) {
    const std::string name = std::to_string(index);
    stage.apply(Spawn{.character = name, .rig = "t"});
    stage.apply(Play{.character = name,
                     .clip = std::array{"t/swing", "t/long", "t/ten"}[index % 3U],
                     .fade = 0.7});
    if (index % 7 == 6) stage.apply(Attach{name, std::to_string(index - 3), "hand"});
    if (index % 11 == 5) stage.apply(SetPose{name, {{"body", Vec3{0, 0, 25}}}, 1, 0.8});
  }
  for (int tick = 1; tick <= 20; ++tick) {
    for (int index = 0; index < kCrowd; ++index) {
      if (index % 7 != 6)
        stage.apply(Move{std::to_string(index),
                         Position{index - 30 + within(0.3), 0, index % 9 * 4 + tick * 0.4},
                         yawed(tick * 0.2)});
    }
    stage.run_to(tick * 0.05);
  }

  room::Rewinder rewinder;
  std::vector<anim::ModelJoint> joints(3);
  const room::HitShapes shapes = require(room::HitShapes::create(stage.character().rig(), {}));
  int hits = 0;
  for (int shot = 0; shot < 1000; ++shot) {
    const Raycast ray{.origin = {within(50), 1.5 + within(1), within(50)},
                      .direction = to_plain(glm::vec3(within(1), within(0.02), within(1))),
                      .time = 0.5 + within(0.4)};
    double nearest = 1e9;
    for (const room::CharacterState& character : room.state().characters) {
      const room::PlacedPose& then =
          rewinder.rewind(room.state(), character, room.past_time(ray.time));
      anim::local_to_model(character.info->rig(), then.pose, joints);
      const glm::dquat back(glm::conjugate(then.root.rotation));
      const auto hit = shapes.cast({back * (to_glm(ray.origin) - then.root.position),
                                    back * glm::normalize(glm::dvec3(to_glm(ray.direction)))},
                                   joints);
      if (hit) nearest = std::min(nearest, hit->distance);
    }
    const std::optional<Hit> hit = room.raycast(ray);
    ASSERT_EQ(hit.has_value(), nearest < 1e9) << shot;
    if (!hit) continue;
    ASSERT_NEAR(hit->distance, nearest, 1e-3) << shot;
    ++hits;
  }
  EXPECT_GT(hits, 60);
}

}  // namespace
}  // namespace posewire::test
