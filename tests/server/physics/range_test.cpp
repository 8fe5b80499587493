// Twist limits, and the ranges that a humanoid's joints have by default.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "tests/server/physics/stage.h"
#include "tests/support/people.h"

namespace posewire::test {
namespace {

// Holds a joint's parent still, turns the joint about an axis of the model, and gives the angle
// about that axis at which it stops.
double turn_to_its_stop(const RigPointer& rig, const std::string& joint, const glm::vec3& axis,
                        Drive command = {}) {
  Stage stage(rig);
  stage.environment.gravity = glm::vec3(0);
  const std::size_t index = *rig->find_joint(joint);
  const auto rotation = [&] {
    std::vector<anim::ModelJoint> model(rig->joints().size());
    anim::local_to_model(*rig, stage.pose(), model);
    return physics::widen(model[index].rotation);
  };
  command.joints = {joint};
  command.kinematic = false;
  command.angular_strength = command.angular_strength.value_or(0);
  command.mass = 3;
  stage.drive(command);
  double angle = 0;
  for (int tick = 0; tick < 75 && std::abs(angle) < 2.9; ++tick) {
    const physics::Rotation before = rotation();
    stage.impulse({.joint = joint, .angular = to_plain(axis * 0.02F)});
    stage.tick();
    angle += glm::dot(physics::turn_between(before, rotation()), physics::Vector(axis));
  }
  return angle;
}

TEST(NaturalRange, KneesAndElbowsBendOneWayWhateverTheBonesAxes) {
  for (const Build& build : {Build{}, Build{.axes_seed = 5},
                             Build{.armature_turn = {0.6F, 0.8F, 0, 0}, .armature_scale = 0.01F}}) {
    const RigPointer rig = person("p", build).rigs[0].rig;
    for (const auto& [joint, folds] : {std::pair{"LeftLeg", glm::vec3(1, 0, 0)},
                                       {"RightLeg", {1, 0, 0}},
                                       {"LeftForeArm", {0, -1, 0}},
                                       {"RightForeArm", {0, 1, 0}}}) {
      SCOPED_TRACE(joint);
      EXPECT_NEAR(turn_to_its_stop(rig, joint, folds), 2.5, 0.1);
      EXPECT_NEAR(turn_to_its_stop(rig, joint, -folds), 0, 0.05);
      EXPECT_LT(turn_to_its_stop(rig, joint, {0, 0, 1}), 0.15);
    }
  }
}

TEST(NaturalRange, AnArmThatRestsHangingStillBendsForward) {
  const RigPointer rig = import_bundle("examples/assets/hero.mc3.xml").rigs[0].rig;
  EXPECT_GT(turn_to_its_stop(rig, "LeftLowerArm", {-1, 0, 0}), 2);
  EXPECT_LT(turn_to_its_stop(rig, "LeftLowerArm", {1, 0, 0}), 0.05);
}

TEST(NaturalRange, HoldsForARagdollWithASwingLimit) {
  for (const float way : {1.0F, -1.0F}) {
    Stage stage(person("p").rigs[0].rig);
    const std::size_t knee = *stage.rig().find_joint("LeftLeg");
    stage.drive(
        {.kinematic = false, .linear_strength = 0, .angular_strength = 0, .swing_limit = 1});
    for (int tick = 0; tick < 30; ++tick) {
      stage.impulse({.joint = "LeftLeg", .angular = {way * 0.3F, 0, 0}});
      stage.tick();
    }
    const glm::quat bend = stage.pose().joint(knee).rotation;
    EXPECT_NEAR(2 * std::atan(bend.x / bend.w), way > 0 ? 1 : 0, 0.1);
  }
}

TEST(NaturalRange, GivesWayToASwingLimitOnAJointThatIsHeldInPlace) {
  const RigPointer rig = person("p").rigs[0].rig;
  EXPECT_NEAR(turn_to_its_stop(rig, "LeftLeg", {1, 0, 0}, {.swing_limit = 1}), 1, 0.03);
  EXPECT_NEAR(turn_to_its_stop(rig, "LeftLeg", {-1, 0, 0}, {.swing_limit = 1}), 1, 0.03);
  EXPECT_GT(turn_to_its_stop(rig, "LeftLeg", {-1, 0, 0}, {.swing_limit = 4}), 2.5);
}

TEST(NaturalRange, AJointWithStrengthFollowsItsClipPastIt) {
  Stage stage(person("p").rigs[0].rig);
  const std::size_t knee = *stage.rig().find_joint("LeftLeg");
  Trs backward = stage.animated.joint(knee);
  backward.rotation = glm::angleAxis(-0.8F, glm::vec3(1, 0, 0));
  stage.drive({.joints = {"LeftLeg"}, .kinematic = false});
  stage.tick();
  stage.animated.set_joint(knee, backward);
  stage.run(1);
  EXPECT_LT(stage.worst_angle(), 0.02);
}

TEST(TwistLimit, StopsATurnAboutTheBoneAndNoOther) {
  const RigPointer rig = chain_rig(1, {0.4F, 0, 0});
  EXPECT_NEAR(turn_to_its_stop(rig, "0", {1, 0, 0}, {.twist_limit = 0.5F}), 0.5, 0.02);
  EXPECT_NEAR(turn_to_its_stop(rig, "0", {-1, 0, 0}, {.twist_limit = 0.5F}), 0.5, 0.02);
  EXPECT_GT(turn_to_its_stop(rig, "0", {0, 1, 0}, {.twist_limit = 0.5F}), 2.5);
}

}  // namespace
}  // namespace posewire::test
