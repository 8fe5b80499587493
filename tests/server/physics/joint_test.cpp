// Springs, caps and coupling, against what mechanics says; then commands, cuts and blends.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <limits>
#include <numbers>

#include "tests/server/physics/stage.h"
#include "tests/support/files.h"

namespace posewire::test {
namespace {

using ::testing::HasSubstr;

constexpr double kPi = std::numbers::pi;
constexpr glm::vec3 kUp{0, 1, 0};
constexpr glm::vec3 kForward{0, 0, 1};

// The share of a step that a damped spring has yet to cover.
double analytic_remainder(double hertz, double damping, double time) {
  const double rate = 2 * kPi * hertz;
  if (damping == 1) return (1 + rate * time) * std::exp(-rate * time);
  const std::complex<double> root = std::sqrt(std::complex<double>(damping * damping - 1));
  const std::complex<double> slow = rate * (-damping + root);
  const std::complex<double> fast = rate * (-damping - root);
  return ((fast * std::exp(slow * time) - slow * std::exp(fast * time)) / (fast - slow)).real();
}

double angle_about_up(const glm::quat& rotation) {
  return 2 * std::atan(rotation.y / rotation.w);
}

// Steps the target of a lone body at the tick that makes it force-based and at rest.
void step_target(Stage& stage, const Drive& drive, const Trs& target) {
  stage.environment.gravity = {};
  stage.drive(drive);
  stage.tick();
  stage.animated.set_joint(0, target);
  stage.jumped = true;
  stage.tick();
}

double worst_step_error(int rate, float hertz, float damping) {
  Stage stage(cube_rig(), rate);
  step_target(stage,
              {.kinematic = false,
               .linear_strength = hertz / 60,
               .linear_damping = damping,
               .angular_strength = hertz / 60,
               .angular_damping = damping,
               .max_force = 1e30F,
               .max_torque = 1e30F},
              {{1, 0, 0}, glm::angleAxis(1.0F, kUp)});
  double worst = 0;
  for (int tick = 0; tick <= rate; ++tick, stage.tick()) {
    const double expected = 1 - analytic_remainder(hertz, damping, 1.0 * tick / rate);
    const Trs shown = stage.local("Body");
    worst = std::max({worst, std::abs(shown.translation.x - expected),
                      std::abs(angle_about_up(shown.rotation) - expected)});
  }
  return worst;
}

TEST(Spring, FollowsTheAnalyticStepResponse) {
  double worst = 0;
  for (const int rate : {30, 60}) {
    for (const float hertz : {1.0F, 2.0F, 5.0F}) {
      for (const float damping : {0.0F, 0.3F, 1.0F, 3.0F}) {
        const double error = worst_step_error(rate, hertz, damping);
        EXPECT_LT(error, 0.05) << rate << " ticks, " << hertz << " Hz, damping " << damping;
        worst = std::max(worst, error);
      }
    }
  }
  RecordProperty("worst_share_of_step", std::to_string(worst));
}

TEST(Spring, SagsByGravityOverFrequencySquaredWhateverTheDamping) {
  for (const float damping : {0.5F, 1.0F, 3.0F}) {
    Stage stage(cube_rig(0.2F));
    stage.drive({.kinematic = false, .linear_strength = 2.0F / 60, .linear_damping = damping});
    ASSERT_TRUE(stage.run_until_asleep(10));
    EXPECT_NEAR(stage.position("Body").y, -9.81 / std::pow(4 * kPi, 2), 1e-4);
  }
}

TEST(Spring, CapsGiveForceOverMassAndTorqueOverInertia) {
  for (const float strength : {0.2F, 1.0F, 10.0F}) {
    Stage stage(cube_rig());
    step_target(stage,
                {.kinematic = false,
                 .linear_strength = strength,
                 .angular_strength = strength,
                 .max_force = 30,
                 .max_torque = 4,
                 .mass = 12},
                {{3, 0, 4}, glm::angleAxis(2.0F, kUp)});
    for (int tick = 1; tick <= 20; ++tick) {
      stage.tick();
      const double half_time_squared = std::pow(tick / 30.0, 2) / 2;
      const Trs shown = stage.local("Body");
      EXPECT_NEAR(glm::length(shown.translation) / half_time_squared, 2.5, 0.05) << strength;
      EXPECT_NEAR(angle_about_up(shown.rotation) / half_time_squared, 2.0, 0.04) << strength;
    }
  }
}

TEST(Spring, TheDefaultCapIsTenThousandNewtons) {
  Stage stage(cube_rig(2));  // 5,600 kg.
  stage.drive({.kinematic = false});
  stage.tick();
  stage.run(1);
  EXPECT_NEAR(stage.position("Body").y, (10'000.0 / 5600 - 9.81) / 2, 0.01);
}

TEST(Spring, StrengthZeroAppliesNothingWhateverTheDamping) {
  Stage stage(cube_rig());
  stage.drive({.kinematic = false,
               .linear_strength = 0,
               .linear_damping = 50,
               .angular_strength = 0,
               .angular_damping = 50,
               .mass = 6});
  stage.impulse({.joint = "Body", .linear = {12, 0, 0}, .angular = {0, 1, 0}});
  stage.tick();
  stage.run(1);
  EXPECT_NEAR(stage.position("Body").x, 2, 1e-4);
  EXPECT_NEAR(stage.position("Body").y, -9.81 / 2, 1e-4);
  EXPECT_NEAR(angle_about_up(stage.local("Body").rotation), 1, 0.01);
}

TEST(Spring, DampingIsRelativeToAMovingTarget) {
  Stage stage(cube_rig(0.2F));
  stage.environment.gravity = {};
  stage.animate = [&](double time) { stage.root.position.x = 5 * time; };
  stage.drive({.kinematic = false, .linear_strength = 2.0F / 60, .linear_damping = 1});
  stage.run(3);
  EXPECT_NEAR(stage.local("Body").translation.x, 0, 1e-4);
}

TEST(Coupling, AnImpulseOnAHandMovesTheArm) {
  Stage stage(r15_rig());
  stage.environment.gravity = {};
  stage.drive({.joints = {"RightUpperArm", "RightLowerArm", "RightHand"},
               .kinematic = false,
               .angular_strength = 0.05F});
  stage.impulse({.joint = "RightHand", .linear = {0, 0, -5}});
  stage.run(0.2);
  EXPECT_GT(angle_between(stage.local("RightUpperArm").rotation, kNoRotation), 0.05);
  EXPECT_EQ(stage.local("UpperTorso"), Trs{});
  EXPECT_EQ(stage.articulation().moved_joints().count(), 3);
  EXPECT_TRUE(stage.run_until_asleep(10));
  EXPECT_LT(stage.worst_angle(), 1e-3);
}

TEST(Coupling, AWeakArmSagsAndLagsWhenTheRootAccelerates) {
  Stage stage(chain_rig(2, {0.3F, 0, 0}));
  stage.drive({.joints = {"0", "1"}, .kinematic = false, .angular_strength = 0.1F});
  stage.run(3);
  EXPECT_LT(stage.position("2").y, -0.05);
  EXPECT_GT(stage.position("2").y, -0.3);
  stage.animate = [&](double time) { stage.root.position.z = 4 * std::pow(time - 3, 2); };
  stage.run(0.5);
  EXPECT_LT(stage.position("2").z - stage.root.position.z, -0.04);
}

TEST(Coupling, TheRootOfALongChainSwaysMoreThanOneBody) {
  const auto sway = [](int bones) {
    Stage stage(chain_rig(bones, {0, -0.3F, 0}));
    stage.environment.gravity = {};
    stage.animate = [&](double time) { stage.root.position.x = 0.1 * std::sin(4 * time); };
    stage.drive({.kinematic = false, .angular_strength = 0.3F});
    float most = 0;
    for (int tick = 0; tick < 90; ++tick) {
      stage.tick();
      most = std::max(most, angle_between(stage.local("0").rotation, kNoRotation));
    }
    return most;
  };
  EXPECT_GT(sway(6), 5 * sway(1));
}

TEST(Coupling, AKinematicChildAddsItsMass) {
  const anim::Box box{.size = glm::vec3(0.1F)};  // 0.7 kg.
  Stage stage(make_rig({{.name = "Body", .box = box}, {.name = "Load", .parent = 0, .box = box}}));
  stage.environment.gravity = {};
  stage.drive({.joints = {"Body"}, .kinematic = false, .linear_strength = 0});
  stage.impulse({.joint = "Body", .linear = {1.4F, 0, 0}});
  stage.impulse({.joint = "Load", .linear = {0, 0, 100}});
  stage.tick();
  stage.run(1);
  EXPECT_NEAR(glm::distance(stage.position("Load"), {1, 0, 0}), 0, 1e-4);
}

TEST(Coupling, AFreeChainKeepsItsMomentum) {
  const anim::Box box{.size = glm::vec3(0.5F)};
  Stage stage(make_rig(
      {{.name = "A", .box = box}, {.name = "B", .parent = 0, .rest = {{1, 0, 0}}, .box = box}}));
  stage.environment.gravity = {};
  stage.drive({.kinematic = false, .mass = 1});
  stage.drive({.joints = {"A"}, .linear_strength = 0, .angular_strength = 0, .mass = 3});
  stage.impulse({.joint = "B", .linear = {0, 0, 4}});
  stage.tick();
  stage.run(2);
  const glm::dvec3 centre = (stage.position("A") * 3.0 + stage.position("B")) / 4.0;
  EXPECT_NEAR(glm::distance(centre, {0.25, 0, 2}), 0, 0.01);
}

float worst_tracking_degrees(const std::shared_ptr<const anim::Clip>& clip, RigPointer rig,
                             const Drive& drive) {
  Stage stage(std::move(rig));
  stage.environment.gravity = {};
  stage.play(clip);
  stage.drive(drive);
  float worst = 0;
  while (stage.time() < 2 * clip->duration + 1) {
    stage.tick();
    worst = std::max(worst, stage.worst_angle());
  }
  return glm::degrees(worst);
}

constexpr float kUncapped = 1e30F;

TEST(Tracking, R15FollowsRobloxClips) {
  SKIP_WITHOUT_CORPUS();
  const auto clip = [](const char* file) {
    return import_bundle(corpus_folder() / "roblox" / file).clips.at(0).clip;
  };
  const float idle =
      worst_tracking_degrees(clip("r15_idle.rbxmx"), r15_rig(), {.kinematic = false});
  const float walk = worst_tracking_degrees(
      clip("r15_walk.rbxmx"), r15_rig(),
      {.kinematic = false, .angular_strength = 6, .max_force = kUncapped, .max_torque = kUncapped});
  EXPECT_LT(idle, 1);
  EXPECT_LT(walk, 3);
  RecordProperty("idle_degrees", std::to_string(idle));
  RecordProperty("walk_degrees", std::to_string(walk));
}

TEST(Tracking, TheHeroFollowsItsClips) {
  const anim::Bundle hero = import_bundle("examples/assets/hero.mc3.xml");
  EXPECT_LT(worst_tracking_degrees(hero.clips.at(0).clip, hero.rigs[0].rig, {.kinematic = false}),
            1);
  EXPECT_LT(worst_tracking_degrees(hero.clips.at(1).clip, hero.rigs[0].rig,
                                   {.kinematic = false,
                                    .angular_strength = 6,
                                    .max_force = kUncapped,
                                    .max_torque = kUncapped}),
            3);
}

TEST(Commands, FirstActAfterTheTickThatTheyAreGivenAt) {
  Stage stage(cube_rig());
  stage.run(0.2);
  EXPECT_TRUE(stage.articulation().idle());
  stage.drive({.kinematic = false, .linear_strength = 0});
  stage.impulse({.joint = "Body", .linear = {700, 0, 0}});
  EXPECT_FALSE(stage.articulation().idle());
  stage.tick();
  EXPECT_EQ(stage.pose(), stage.animated);
  EXPECT_TRUE(stage.articulation().moved_joints().none());
  stage.tick();
  EXPECT_NEAR(stage.position("Body").x, 1.0 / 30, 1e-6);
}

TEST(Commands, ARigsOwnForceBasedJointsStartAtTheirTarget) {
  const RigPointer rig =
      make_rig({{.name = "Body", .drive = {.kinematic = false, .linear_strength = 0}}});
  EXPECT_TRUE(physics::Articulation::needed_by(*rig));
  EXPECT_FALSE(physics::Articulation::needed_by(*cube_rig()));
  Stage stage(rig);
  stage.tick();
  EXPECT_EQ(stage.pose(), stage.animated);
  stage.tick();
  EXPECT_NEAR(stage.position("Body").y, -9.81 / 900 / 2, 1e-6);
}

TEST(Commands, BadOnesAreRefusedWhole) {
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

  Stage stage(cube_rig());
  physics::Articulation& physics = stage.articulation();
  const auto reason = [](const Status& status) { return status ? "" : status.error().message; };
  for (const auto field : {&Drive::linear_strength, &Drive::linear_damping,
                           &Drive::angular_strength, &Drive::angular_damping, &Drive::max_force,
                           &Drive::max_torque, &Drive::mass, &Drive::swing_limit}) {
    for (const float value : {-1.0F, kNan, kInfinity}) {
      Drive command{.kinematic = false};
      command.*field = value;
      EXPECT_THAT(reason(physics.drive(command)), HasSubstr("must be finite"));
    }
  }
  EXPECT_THAT(reason(physics.drive({.mass = 0})), HasSubstr("mass is 0"));
  EXPECT_THAT(reason(physics.drive({.kinematic = false, .fade = -1})), HasSubstr("fade is -1"));
  EXPECT_THAT(reason(physics.drive({.joints = {"Body", "Bodi"}, .kinematic = false})),
              HasSubstr("'Bodi'"));
  EXPECT_THAT(reason(physics.impulse({.joint = "Leg"})), HasSubstr("'Leg'"));
  EXPECT_THAT(reason(physics.impulse({.joint = "Body", .angular = {0, kNan, 0}})),
              HasSubstr("angular"));
  EXPECT_TRUE(physics.idle());
  EXPECT_TRUE(physics.settings().empty());
}

TEST(Commands, SettingsRebuildTheSameBehaviour) {
  Stage first(r15_rig());
  first.drive(ragdoll());
  first.drive({.joints = {"Head", "LeftHand"}, .angular_damping = 2, .mass = 3});
  first.drive({.joints = {"LeftFoot"}, .kinematic = true});
  Stage second(r15_rig());
  for (const Drive& command : first.articulation().settings()) second.drive(command);
  EXPECT_EQ(second.articulation().settings().size(), 3);
  for (Stage* stage : {&first, &second}) {
    stage->environment.ground = -3;
    stage->run(1);
  }
  EXPECT_EQ(first.pose(), second.pose());
  EXPECT_NE(first.pose(), first.animated);
}

TEST(Switching, ToForceBasedKeepsTheAnimationsVelocity) {
  Stage stage(cube_rig());
  stage.environment.gravity = {};
  stage.animate = [&](double time) {
    stage.root.position.z = 3 * time;
    stage.animated.set_joint(0, {{2 * time, 0, 0}, glm::angleAxis(static_cast<float>(time), kUp)});
  };
  stage.run(0.5);
  stage.drive({.kinematic = false, .linear_strength = 0, .angular_strength = 0});
  stage.tick();
  stage.animate = nullptr;
  stage.run(1);
  EXPECT_NEAR(glm::distance(stage.position("Body"), {3, 0, 4.5}), 0, 1e-4);
  EXPECT_NEAR(angle_about_up(stage.local("Body").rotation), 1.5, 1e-4);
}

TEST(Switching, AnIdleArticulationResumesWithTheVelocityItMissed) {
  Stage stage(cube_rig());
  stage.environment.gravity = {};
  stage.articulation().resume({{{9, 0, 0}}, &stage.animated}, {{{10, 0, 0}}, &stage.animated});
  stage.root.position.x = 11;
  stage.drive({.kinematic = false, .linear_strength = 0});
  stage.tick();
  stage.tick();
  EXPECT_NEAR(stage.position("Body").x, 12, 1e-5);
}

TEST(Switching, ToKinematicKeepsVelocityAndEndsOnTheAnimation) {
  Stage stage(cube_rig(), 240);
  stage.environment.gravity = {};
  stage.drive({.kinematic = false, .linear_strength = 0, .mass = 1});
  stage.impulse({.joint = "Body", .linear = {1, 0, 0}});
  stage.run(0.5);
  stage.drive({.kinematic = true, .fade = 1});
  double place = stage.position("Body").x;
  double speed = 1;
  for (int tick = 0; tick <= 240; ++tick) {
    EXPECT_FALSE(stage.articulation().idle());
    stage.tick();
    const double next_speed = (stage.position("Body").x - place) * 240;
    EXPECT_NEAR(next_speed, speed, 0.06) << tick;
    place = stage.position("Body").x;
    speed = next_speed;
  }
  EXPECT_NEAR(speed, 0, 0.02);
  EXPECT_EQ(stage.pose(), stage.animated);
  EXPECT_TRUE(stage.articulation().idle());
  EXPECT_TRUE(stage.articulation().moved_joints().none());
}

TEST(Switching, BackToForceBasedInTheMiddleOfABlendShowsNoPop) {
  Stage stage(chain_rig(2, {0.3F, 0, 0}));
  stage.drive({.joints = {"0", "1"}, .kinematic = false, .angular_strength = 0.05F});
  stage.run(2);
  stage.drive({.joints = {"0"}, .kinematic = true, .fade = 1});
  for (int tick = 0; tick < 40; ++tick) {
    if (tick == 15) stage.drive({.joints = {"0"}, .kinematic = false});
    const glm::dvec3 tip = stage.position("2");
    stage.tick();
    EXPECT_LT(glm::distance(stage.position("2"), tip), 0.04) << tick;
  }
}

TEST(Cuts, ATeleportAddsNoVelocityEvenAtARun) {
  Stage stage(chain_rig(3, {0, -0.3F, 0}));
  stage.animate = [&](double) { stage.root.position += stage.root.rotation * kForward * 0.25F; };
  stage.drive({.kinematic = false, .angular_strength = 0.03F});
  stage.run(1);
  stage.root = {{5000, 20, -300}, glm::angleAxis(2.0F, kUp)};
  stage.teleported = true;
  for (int tick = 0; tick < 15; ++tick) {
    stage.tick();
    EXPECT_LT(stage.worst_angle(), 1e-3) << tick;
  }
}

TEST(Cuts, ACutOfAKinematicParentCarriesItsChildren) {
  Stage stage(chain_rig(3, {0.3F, 0, 0}));
  stage.environment.gravity = {};
  stage.drive({.joints = {"0", "2"}, .kinematic = true});
  stage.drive({.joints = {"1", "3"}, .kinematic = false, .angular_strength = 0.03F});
  stage.run(1);
  stage.animated.set_joint(0, {{1, 2, 3}, glm::angleAxis(2.0F, kUp)});
  stage.animated.set_joint(2, {{0.3F, 0, 0}, glm::angleAxis(1.0F, kForward)});
  stage.jumped = true;
  for (int tick = 0; tick < 15; ++tick) {
    stage.tick();
    EXPECT_LT(stage.worst_angle(), 1e-4) << tick;
    EXPECT_NEAR(stage.local("1").translation.x, 0.3, 1e-5);
  }
}

}  // namespace
}  // namespace posewire::test
