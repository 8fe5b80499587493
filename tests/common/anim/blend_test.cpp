// Each blending rule, with numbers worked out by hand, on the reference and on every SIMD target.
#include "common/anim/eval/blend.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <vector>

#include "tests/support/simd_targets.h"

namespace posewire::anim {
namespace {

using ::testing::HasSubstr;
using enum Priority;

constexpr std::size_t kBody = 0;
constexpr std::size_t kArm = 1;
constexpr std::size_t kHand = 10;  // In the second strip of each row.
constexpr std::size_t kVisibleOfHand = 0;
constexpr std::size_t kGlowOfBody = 1;
constexpr std::size_t kRoughness = 2;

glm::quat turn(float degrees, const glm::vec3& axis = {0, 0, 1}) {
  return glm::angleAxis(glm::radians(degrees), axis);
}

ScalarCurve constant(float value) {
  return {.times = {0}, .values = {value}};
}

ScalarCurve ramp(float from, float to) {
  return {.times = {0, 1}, .values = {from, to}};
}

Rig make_rig() {
  std::vector<Joint> joints{{.name = "body", .rest = {.translation = {10, 20, 30}}},
                            {.name = "arm", .parent = 0, .rest = {.rotation = turn(60)}}};
  while (joints.size() < kHand)
    joints.push_back({.name = std::to_string(joints.size()), .parent = 0});
  joints.push_back({.name = "hand", .parent = 1});
  return *Rig::create(joints, {{"hand", "visible", 1}, {"body", "glow", 2}, {"paint", "rough", 3}});
}

class Blend : public ::testing::Test {
 protected:
  const BoundClip* bind(std::vector<JointCurves> joints,
                        std::vector<PropertyCurve> properties = {}) {
    auto clip = std::make_shared<Clip>(
        Clip{.duration = 1, .joints = std::move(joints), .properties = std::move(properties)});
    EXPECT_TRUE(validate(*clip));
    return clips.emplace_back(*BoundClip::bind(rig, clip)).get();
  }

  const BoundClip* body_x(float value) {
    return bind({{.joint = "body", .translation = {constant(value)}}});
  }

  const BoundClip* holds(const std::string& joint, const glm::quat& rotation) {
    return bind({{.joint = joint, .rotation = QuatCurve{{0}, {rotation}}}});
  }

  void expect(const std::vector<Layer>& layers, Ties ties,
              const std::function<void(const Pose&)>& check) const {
    const auto run = [&](auto evaluator, std::string_view name) {
      SCOPED_TRACE(name);
      Pose pose = rig.rest_pose();
      std::ranges::fill(pose.values(), 77.0F);
      evaluator(rig, layers, ties, pose);
      check(pose);
    };
    run(blend_reference, "reference");
    test::on_every_simd_target([&](std::string_view target) { run(blend, target); });
  }

  void expect_body_x(const std::vector<Layer>& layers, Ties ties, float x) const {
    expect(layers, ties,
           [x](const Pose& pose) { EXPECT_NEAR(pose.joint(kBody).translation.x, x, 1e-4); });
  }

  void expect_rotation(const std::vector<Layer>& layers, std::size_t joint,
                       const glm::quat& rotation) const {
    expect(layers, Ties::kLatest, [&](const Pose& pose) {
      EXPECT_LT(angle_between(pose.joint(joint).rotation, rotation), 2e-5);
      EXPECT_TRUE(is_unit(pose.joint(joint).rotation));
    });
  }

  void expect_property(const std::vector<Layer>& layers, std::size_t property, float value) const {
    expect(layers, Ties::kLatest,
           [&](const Pose& pose) { EXPECT_EQ(pose.properties()[property], value); });
  }

  Rig rig = make_rig();
  std::vector<std::shared_ptr<const BoundClip>> clips;
};

TEST_F(Blend, WithNoWeightGivesTheRestPose) {
  for (const std::vector<Layer>& layers :
       {std::vector<Layer>{}, {{.clip = body_x(0), .weight = 0}}}) {
    expect(layers, Ties::kMix, [&](const Pose& pose) {
      for (std::size_t joint = 0; joint <= kHand; ++joint) {
        EXPECT_EQ(pose.joint(joint), rig.joints()[joint].rest);
      }
      EXPECT_EQ(pose.properties()[kRoughness], 3);
    });
  }
}

TEST_F(Blend, WhatIsLeftGoesToTheRestPose) {
  expect_body_x({{.clip = body_x(50), .weight = 0.25F}}, Ties::kLatest, 0.25F * 50 + 0.75F * 10);
}

TEST_F(Blend, AWeightOverOneTakesOnlyTheBudget) {
  expect_body_x({{.clip = body_x(50), .weight = 3}}, Ties::kLatest, 50);
  expect_body_x({{.clip = body_x(50), .weight = 3}}, Ties::kMix, 50);
}

TEST_F(Blend, HigherPrioritiesTakeFirstWhateverThePlayOrder) {
  const std::vector<Layer> layers{{.clip = body_x(100), .weight = 0.5F, .priority = kMovement},
                                  {.clip = body_x(200), .weight = 0.25F, .priority = kAction4},
                                  {.clip = body_x(400), .weight = 1, .priority = kIdle},
                                  {.clip = body_x(800), .weight = 1, .priority = kCore}};
  for (const Ties ties : {Ties::kLatest, Ties::kMix}) expect_body_x(layers, ties, 50 + 50 + 100);
}

TEST_F(Blend, TiesGoToTheLatestOrAreMixed) {
  const std::vector<Layer> layers{{.clip = body_x(100), .weight = 0.9F},
                                  {.clip = body_x(200), .weight = 0.6F}};
  expect_body_x(layers, Ties::kLatest, 0.6F * 200 + 0.4F * 100);
  expect_body_x(layers, Ties::kMix, 0.4F * 200 + 0.6F * 100);
}

TEST_F(Blend, MixedTiesShareWhatIsLeftAndPassOnWhatTheyDoNotAskFor) {
  const Layer top{.clip = body_x(1000), .weight = 0.2F, .priority = kAction2};
  const Layer low{.clip = body_x(-100), .priority = kIdle};
  // They ask for 4 of the 0.8 that is left, so get 0.2 and 0.6.
  expect_body_x({low, {.clip = body_x(100), .weight = 1}, top, {.clip = body_x(200), .weight = 3}},
                Ties::kMix, 200 + 20 + 120);
  expect_body_x(
      {low, {.clip = body_x(100), .weight = 0.1F}, top, {.clip = body_x(200), .weight = 0.2F}},
      Ties::kMix, 200 + 10 + 40 - 50);
}

TEST_F(Blend, EachChannelHasItsOwnBudget) {
  const BoundClip* all = bind({{.joint = "body",
                                .translation = {constant(1), constant(2)},
                                .rotation = QuatCurve{{0}, {turn(90)}},
                                .scale = {ScalarCurve(), constant(3)}}});
  for (const Ties ties : {Ties::kLatest, Ties::kMix}) {
    expect({{.clip = all, .priority = kIdle}, {.clip = body_x(5)}}, ties, [](const Pose& pose) {
      EXPECT_EQ(pose.joint(kBody).translation, glm::vec3(5, 2, 30));
      EXPECT_EQ(pose.joint(kBody).scale, glm::vec3(1, 3, 1));
      EXPECT_LT(angle_between(pose.joint(kBody).rotation, turn(90)), 1e-6);
    });
  }
}

TEST_F(Blend, AChannelKeyedAtRestStillSpendsTheBudget) {
  expect_body_x({{.clip = body_x(50)}, {.clip = body_x(10), .weight = 0.75F}}, Ties::kLatest, 20);
  expect_rotation({{.clip = holds("arm", turn(0))}, {.clip = holds("arm", turn(60))}}, kArm,
                  turn(60));
}

TEST_F(Blend, AJointIsLeftAloneBeforeItIsKeyed) {
  const BoundClip* late =
      bind({{.joint = "body", .translation = {constant(99)}, .keyed_from = 0.5F}});
  const Layer below{.clip = body_x(50)};
  expect_body_x({below, {.clip = late, .time = std::nextafter(0.5F, 0.0F)}}, Ties::kLatest, 50);
  expect_body_x({below, {.clip = late, .time = 0.5F}}, Ties::kLatest, 99);
}

TEST_F(Blend, RotationsAreSummedAndNormalised) {
  // 0.75 * (0, 1) + 0.25 * (sin 90, cos 90) in z and w, which is not the 45 degrees of a slerp.
  const glm::quat half_turn(1e-3F, 0, 0, 1);
  expect_rotation({{.clip = holds("hand", half_turn), .weight = 0.25F}}, kHand,
                  glm::normalize(glm::quat(0.75025F, 0, 0, 0.25F)));
}

TEST_F(Blend, TheSignOfAKeyDoesNotMatter) {
  expect_rotation({{.clip = holds("arm", -turn(20)), .weight = 0.5F}}, kArm, turn(40));
  expect_rotation(
      {{.clip = holds("arm", turn(-10))}, {.clip = holds("arm", -turn(30)), .weight = 0.5F}}, kArm,
      turn(10));
}

TEST_F(Blend, SignsAlignToTheFirstVisitedThatTakesAShare) {
  // With equal shares of 0, 120 and 240 degrees, the first visited is the middle of the three.
  const Layer third{.clip = holds("hand", turn(120)), .weight = 1.0F / 3};
  const Layer two_thirds{.clip = holds("hand", turn(240)), .weight = 1.0F / 3};
  const Layer elsewhere{.clip = holds("arm", turn(5))};
  const Layer silent{.clip = holds("hand", turn(0)), .weight = 0};
  expect_rotation({two_thirds, third, elsewhere, silent}, kHand, turn(120));
  expect_rotation({third, two_thirds, elsewhere, silent}, kHand, turn(240));
}

TEST_F(Blend, AClipThatSpinsRightRoundBlendsTheShortWay) {
  EulerCurve spin;
  spin.angles[2] = ramp(0, glm::radians(720.0F));
  const BoundClip* clip = bind({{.joint = "hand", .rotation = spin}});
  expect({{.clip = clip, .time = 400.0F / 720, .weight = 0.5F}}, Ties::kLatest,
         [](const Pose& pose) {
           EXPECT_LT(angle_between(pose.joint(kHand).rotation, turn(20)), 2e-3);
         });
}

TEST_F(Blend, RotationsThatCancelGiveTheFirst) {
  const Layer first{.clip = holds("hand", turn(0)), .weight = 1e-9F};
  expect_rotation({{.clip = holds("hand", {0, 1, 0, 0}), .weight = 0.5F},
                   {.clip = holds("hand", {0, -1, 0, 0}), .weight = 0.5F},
                   first},
                  kHand, turn(0));
}

TEST_F(Blend, AMaskLeavesOtherJointsAndTheirPropertiesToLowerLayers) {
  const auto everything = [&](float value) {
    return bind({{.joint = "body", .translation = {constant(value)}},
                 {.joint = "hand", .translation = {constant(value)}}},
                {{"hand", "visible", constant(value > 1 ? 0 : 1)},
                 {"body", "glow", constant(value)},
                 {"paint", "rough", constant(value)}});
  };
  const JointSet arm = rig.with_subtrees(JointSet().set(kArm));
  const Layer low{.clip = everything(1), .priority = kIdle};
  for (const Ties ties : {Ties::kLatest, Ties::kMix}) {
    expect({low, {.clip = everything(7), .mask = &arm}}, ties, [](const Pose& pose) {
      EXPECT_EQ(pose.joint(kBody).translation.x, 1);
      EXPECT_EQ(pose.joint(kHand).translation.x, 7);
      EXPECT_THAT(std::vector(pose.properties().begin(), pose.properties().end()),
                  ::testing::ElementsAre(0, 1, 1));
    });
  }
}

TEST_F(Blend, AdditiveLayersAddTheirChangeOutsideTheBudget) {
  const BoundClip* sway =
      bind({{.joint = "body", .translation = {ramp(100, 108)}, .scale = {ramp(2, 4)}}},
           {{"body", "glow", ramp(0, 8)}});
  const Layer added{
      .clip = sway, .time = 0.5F, .weight = 1.5F, .priority = kCore, .additive_base = sway};
  expect({added, {.clip = body_x(50)}}, Ties::kLatest, [](const Pose& pose) {
    EXPECT_EQ(pose.joint(kBody).translation, glm::vec3(50 + 1.5F * 4, 20, 30));
    EXPECT_EQ(pose.joint(kBody).scale.x, 1 + 1.5F * 1);
    EXPECT_EQ(pose.properties()[kGlowOfBody], 2 + 1.5F * 4);
  });
}

TEST_F(Blend, AnAdditiveBaseIsItsFirstFrameOverTheRestPose) {
  const BoundClip* base = bind({{.joint = "body", .translation = {ramp(12, 99), constant(0)}}});
  expect({{.clip = body_x(15), .additive_base = base}}, Ties::kLatest, [](const Pose& pose) {
    EXPECT_EQ(pose.joint(kBody).translation, glm::vec3(10 + 3, 20, 30));
  });
  expect_body_x({{.clip = body_x(10), .additive_base = base}}, Ties::kLatest, 10 - 2);
  expect_body_x({{.clip = body_x(15), .additive_base = holds("arm", turn(1))}}, Ties::kLatest, 15);
}

TEST_F(Blend, AdditiveRotationsApplyOnTheRightInPlayOrder) {
  const glm::vec3 x(1, 0, 0);
  const glm::vec3 y(0, 1, 0);
  const BoundClip* base = holds("arm", turn(30));
  const Layer pitch{
      .clip = holds("arm", -turn(30) * turn(80, x)), .weight = 0.5F, .additive_base = base};
  const Layer yaw{
      .clip = holds("arm", turn(30) * turn(50, y)), .priority = kAction4, .additive_base = base};
  expect_rotation({pitch, yaw}, kArm, turn(60) * turn(40, x) * turn(50, y));
  expect_rotation({yaw, {.clip = holds("arm", turn(5))}, pitch}, kArm,
                  turn(5) * turn(50, y) * turn(40, x));

  const JointSet hand = JointSet().set(kHand);
  Layer masked = yaw;
  masked.mask = &hand;
  expect_rotation({masked}, kArm, turn(60));
}

TEST_F(Blend, AHugeAdditiveWeightStaysARotation) {
  const BoundClip* clip = holds("hand", turn(90));
  expect({{.clip = clip, .weight = 1e9F, .additive_base = clip}}, Ties::kLatest,
         [](const Pose& pose) { EXPECT_TRUE(is_unit(pose.joint(kHand).rotation)); });
}

TEST_F(Blend, VisibleIsTrueFromAHalf) {
  const BoundClip* hides =
      bind({}, {{"hand", "visible", constant(0)}, {"body", "glow", constant(0)}});
  expect_property({{.clip = hides, .weight = 0.5F}}, kVisibleOfHand, 1);
  expect_property({{.clip = hides, .weight = 0.51F}}, kVisibleOfHand, 0);
  expect_property({{.clip = hides, .weight = 0.25F}}, kGlowOfBody, 1.5F);
}

TEST_F(Blend, TakesAsManyLayersAsItsLimit) {
  const BoundClip* nudge = bind({{.joint = "body", .translation = {ramp(0, 1)}}});
  std::vector<Layer> layers(kMaxLayers / 2, {.clip = body_x(30), .weight = 1.0F / 256});
  layers.resize(kMaxLayers, {.clip = nudge, .time = 0.25F, .additive_base = nudge});
  for (const Ties ties : {Ties::kLatest, Ties::kMix}) expect_body_x(layers, ties, 20 + 32);
}

TEST_F(Blend, StepsAreExactToTheLastBitOfTime) {
  const BoundClip* steps =
      bind({{.joint = "body",
             .translation = {
                 ScalarCurve{.times = {0, 0.25F, 0.5F, 0.75F, 0.875F, 0.875F, 1},
                             .values = {0, 1, 2, 3, 3, 4, 5},
                             .eases = {Ease::kStep, Ease::kStepAtOnce, Ease::kStepMidway,
                                       Ease::kLinear, Ease::kLinear, Ease::kStep, Ease::kStep}}}}});
  float before = 0;
  for (const float jump : {0.25F, std::nextafter(0.25F, 1.0F), 0.625F, 0.875F, 1.0F}) {
    expect_body_x({{.clip = steps, .time = std::nextafter(jump, 0.0F)}}, Ties::kLatest, before);
    expect_body_x({{.clip = steps, .time = jump}}, Ties::kLatest, ++before);
  }
}

TEST_F(Blend, BindingRefusesAClipForAnotherRig) {
  const auto bound = BoundClip::bind(
      rig, std::make_shared<Clip>(Clip{.joints = {{.joint = "tail", .scale = {constant(2)}}}}));
  ASSERT_FALSE(bound);
  EXPECT_THAT(bound.error().message, HasSubstr("matches no joint of the rig; it animates 'tail'"));
}

TEST_F(Blend, BindingTellsWhetherALoopJumps) {
  EXPECT_TRUE(bind({{.joint = "hand", .translation = {ramp(0, 0.1F)}}})->jumps_at_wrap());
  EXPECT_TRUE(bind({}, {{"hand", "visible", ramp(0, 1)}})->jumps_at_wrap());
  const QuatCurve full_turn{{0, 0.3F, 0.6F, 1}, {turn(0), turn(120), turn(240), turn(360)}};
  EXPECT_FALSE(bind({{.joint = "hand", .rotation = full_turn}})->jumps_at_wrap());
}

}  // namespace
}  // namespace posewire::anim
