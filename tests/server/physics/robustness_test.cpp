// Long runs, extreme settings, and the promise not to allocate.
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <new>
#include <random>

#include "server/physics/scenery.h"
#include "tests/server/physics/stage.h"

namespace {
std::size_t allocations = 0;
}  // namespace

void* operator new(std::size_t size) {
  ++allocations;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  return std::malloc(size);
}
void operator delete(void* memory) noexcept {
  std::free(memory);
}
void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

namespace posewire::test {
namespace {

// Ten minutes take too long under sanitizers; set POSEWIRE_SOAK to run them.
double soak_seconds() {
  return std::getenv("POSEWIRE_SOAK") != nullptr ? 600 : 10;
}

void sway(Stage& stage, double time) {
  stage.root = {{std::sin(time), 0, 2 * time},
                glm::angleAxis(static_cast<float>(std::sin(0.7 * time)), glm::vec3(0, 1, 0))};
  for (std::size_t joint = 0; joint < stage.animated.joint_count(); ++joint) {
    const auto angle = static_cast<float>(0.3 * std::sin(5 * time + static_cast<double>(joint)));
    stage.animated.set_joint(joint, {.rotation = glm::angleAxis(angle, glm::vec3(0.8F, 0, 0.6F))});
  }
}

// Stable means that it stays in one piece, and comes to rest once the animation does.
void expect_stable(float strength, float damping, float cap, std::size_t heavy_parity) {
  SCOPED_TRACE(testing::Message() << "strength " << strength << ", damping " << damping << ", cap "
                                  << cap << ", parity " << heavy_parity);
  Stage stage(r15_rig());
  stage.drive({.kinematic = false,
               .linear_strength = std::max(strength, 1.0F),
               .linear_damping = damping,
               .angular_strength = strength,
               .angular_damping = damping,
               .max_force = cap,
               .max_torque = cap});
  for (std::size_t joint = 0; joint < stage.rig().joints().size(); ++joint) {
    stage.drive({.joints = {stage.rig().joints()[joint].name},
                 .mass = joint % 2 == heavy_parity ? 10.0F : 0.1F});
  }
  stage.jumped = true;
  stage.animate = [&](double time) { sway(stage, time); };
  while (stage.time() < soak_seconds()) {
    stage.run(0.1);
    for (std::size_t joint = 0; joint < stage.pose().joint_count(); ++joint) {
      ASSERT_LT(glm::length(stage.pose().joint(joint).translation), 1) << stage.time();
    }
    if (strength == 10) {
      ASSERT_LT(stage.worst_angle(), 0.2) << stage.time();
    }
  }
  stage.animate = nullptr;
  if (strength == 10) {
    EXPECT_TRUE(stage.run_until_asleep(30));
  }
}

TEST(Stability, HoldsAtStrengthsUpToTenAndMassRatiosOfAHundred) {
  for (const std::size_t parity : {0, 1}) {
    for (const float strength : {0.1F, 1.0F, 10.0F}) {
      expect_stable(strength, 1, 10'000, parity);
      expect_stable(strength, 0, 1e30F, parity);
    }
  }
}

TEST(Stability, AnUndampedHubWithManySpokesGainsNoEnergy) {
  std::vector<anim::Joint> joints{{.name = "Hub"}};
  for (int spoke = 0; spoke < 40; ++spoke) {
    joints.push_back({.name = std::to_string(spoke), .parent = 0});
  }
  for (const float strength : {0.1F, 0.15F, 0.3F}) {
    Stage stage(make_rig(joints));
    stage.environment.gravity = {};
    stage.drive({.kinematic = false, .linear_strength = strength, .linear_damping = 0, .mass = 1});
    stage.drive({.joints = {"Hub"}, .mass = 0.01F});
    stage.impulse({.joint = "0", .linear = {0.1F, 0, 0}});
    stage.run(3);
    EXPECT_LT(glm::length(stage.position("0")), 0.1) << strength;
  }
}

// A floor at -3, and a block on it beside the origin.
physics::Scenery yard() {
  physics::Scenery scenery;
  const std::vector<SolidBox> boxes{{{0, -4, 0}, {99, 2, 99}}, {{0, -3, 2}, {9, 2, 2}}};
  EXPECT_TRUE(scenery.set("yard", std::make_shared<const physics::Obstacle>(boxes)));
  return scenery;
}

TEST(Steps, AllocateNothingOnSolidsOrWhileGettingUp) {
  const physics::Scenery scenery = yard();
  Stage stage(r15_rig());
  stage.environment.scenery = &scenery;
  stage.drive(ragdoll());
  stage.run(0.1);
  const std::size_t falling = allocations;
  const bool slept = stage.run_until_asleep(12);
  EXPECT_EQ(allocations, falling);
  EXPECT_TRUE(slept);
  stage.drive({.kinematic = true, .fade = 1});
  stage.tick();
  const std::size_t rising = allocations;
  stage.run(1);
  EXPECT_EQ(allocations, rising);
}

TEST(Steps, AllocateNothingWhileFallingBlendingCuttingOrAsleep) {
  Stage stage(r15_rig());
  stage.environment.ground = -3;
  stage.drive(ragdoll());
  stage.tick();
  const std::size_t at_start = allocations;
  stage.drive({.joints = {"Head"}, .kinematic = true, .fade = 1});
  stage.tick();
  const std::size_t after_command = allocations;
  stage.run(0.5);
  stage.jumped = true;
  stage.teleported = true;
  const bool slept = stage.run_until_asleep(12);
  stage.run(0.5);
  EXPECT_EQ(allocations, after_command);
  EXPECT_GT(after_command, at_start);
  EXPECT_TRUE(slept);
}

class Extremes {
 public:
  explicit Extremes(unsigned seed) : random_(seed) {}

  void disturb(Stage& stage) {
    const std::string& joint = stage.rig().joints()[below(stage.rig().joints().size())].name;
    Drive command{.kinematic = below(5) == 0, .fade = below(2) == 0 ? 0.1 : setting() * 1e-33};
    if (below(3) != 0) command.joints = {joint};
    for (const auto field :
         {&Drive::linear_strength, &Drive::linear_damping, &Drive::angular_strength,
          &Drive::angular_damping, &Drive::max_force, &Drive::max_torque, &Drive::swing_limit}) {
      if (below(2) == 0) command.*field = setting();
    }
    if (below(2) == 0) command.mass = std::max(setting(), 1e-38F);
    stage.drive(command);
    stage.impulse({.joint = joint,
                   .linear = {setting(), -setting(), setting()},
                   .angular = {-setting(), setting(), 0}});
    if (below(8) == 0) stage.root.position.x = below(2) == 0 ? 1e9 : -1e9;
    if (below(8) == 0) stage.animated.set_joint(below(3), {.scale = glm::vec3(scale())});
    stage.teleported = below(8) == 0;
    stage.jumped = below(8) == 0;
  }

 private:
  std::size_t below(std::size_t count) { return random_() % count; }
  float setting() { return std::array{0.0F, 1e-30F, 0.01F, 1.0F, 1e4F, 1e30F, 3e38F}[below(7)]; }
  float scale() { return std::array{0.0F, -1.0F, 1.0F, 1e9F}[below(4)]; }

  std::mt19937 random_;
};

TEST(Extremes, NoAcceptedCommandBreaksThePose) {
  const physics::Scenery scenery = yard();
  for (unsigned seed = 0; seed < 48; ++seed) {
    Stage stage(seed % 3 == 0 ? skeleton_rig() : r15_rig());
    if (seed >= 24) stage.environment.scenery = &scenery;
    if (seed % 2 == 0) stage.environment.ground = -3;
    Extremes extremes(seed);
    for (int tick = 0; tick < 60; ++tick) {
      if (tick % 3 == 0) extremes.disturb(stage);
      stage.tick();
      ASSERT_TRUE(stage.sound()) << "seed " << seed << ", tick " << tick;
    }
    stage.drive({.kinematic = false});
    stage.tick();
    stage.drive({.kinematic = true, .fade = 0.1});
    stage.run(0.2);
    EXPECT_EQ(stage.pose(), stage.animated) << "seed " << seed;
  }
}

TEST(Extremes, AHardBlowOnAFingerLeavesARagdollWhole) {
  Stage stage(skeleton_rig());
  stage.environment.ground = 0;
  stage.drive(ragdoll());
  stage.impulse({.joint = "LeftFinger1Tip", .linear = {0, 60, 80}});
  ASSERT_TRUE(stage.run_until_asleep(15));
  EXPECT_LT(glm::length(stage.position("Hips")), 10);
  EXPECT_NEAR(stage.position("Hips").y, 0.1, 0.1);
}

}  // namespace
}  // namespace posewire::test
