#include "common/anim/bake/root_motion.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "common/anim/eval/model_pose.h"
#include "tests/support/random_anim.h"

namespace posewire::anim {
namespace {

ScalarCurve over_two_seconds(float from, float to) {
  return {.times = {0, 2}, .values = {from, to}};
}

Rig walker(const Trs& armature = {}) {
  return *Rig::create({{.name = "armature", .rest = armature},
                       {.name = "hips", .parent = 0, .rest = {.translation = {0, 1, 0}}},
                       {.name = "hand", .parent = 1}});
}

std::vector<ModelJoint> model_at(const Rig& rig, const Clip& clip, double time) {
  std::vector<ModelJoint> joints(rig.joints().size());
  local_to_model(rig, sample(clip, rig, time), joints);
  return joints;
}

TEST(RootMotion, TakesTheTopmostTravelAndLeavesTheHeight) {
  const Rig rig = walker();
  const Clip clip{
      .duration = 2,
      .markers = {{"step", 1}},
      .joints = {
          {"hand", {over_two_seconds(0, 9)}},
          {"hips", {over_two_seconds(1, 5), over_two_seconds(1, 2), over_two_seconds(0, -6)}},
          {"armature", {over_two_seconds(0, 0)}}}};
  const RootMotionSplit split = *split_root_motion(rig, clip);
  EXPECT_EQ(split.travel.at(0.5), glm::vec3(1, 0, -1.5F));
  EXPECT_EQ(split.travel.at(-1), glm::vec3(0));
  EXPECT_EQ(split.travel.at(1e300), glm::vec3(4, 0, -6));
  EXPECT_EQ(sample(split.in_place, rig, 1).joint(1).translation, glm::vec3(1, 1.5F, 0));
  EXPECT_EQ(split.in_place.joints[0], clip.joints[0]);
  EXPECT_EQ(split.in_place.markers, clip.markers);
}

TEST(RootMotion, IsHorizontalInModelSpace) {
  // A Z-up armature in centimetres: its z is the model's y, and its y the model's -z.
  const Rig rig = walker({.rotation = glm::angleAxis(glm::radians(-90.0F), glm::vec3(1, 0, 0)),
                          .scale = glm::vec3(0.01F)});
  const Clip clip{
      .duration = 2,
      .joints = {{"hips", {ScalarCurve(), over_two_seconds(0, 300), over_two_seconds(0, 50)}}}};
  const RootMotionSplit split = *split_root_motion(rig, clip);
  EXPECT_LT(glm::distance(split.travel.at(2), {0, 0, -3}), 1e-5);
  EXPECT_LT(glm::distance(model_at(rig, split.in_place, 2)[1].position, {0, 0.5F, 0}), 1e-5);
  EXPECT_TRUE(split.in_place.joints[0].translation[0].empty());
}

TEST(RootMotion, AClipWithNoTravelComesBackUnchanged) {
  for (const JointCurves& curves : {JointCurves{"hips", {ScalarCurve(), over_two_seconds(1, 2)}},
                                    JointCurves{.joint = "hips", .scale = {over_two_seconds(1, 2)}},
                                    JointCurves{"stranger", {over_two_seconds(0, 5)}}}) {
    const Clip clip{.duration = 2, .joints = {curves}};
    const RootMotionSplit split = *split_root_motion(walker(), clip);
    EXPECT_EQ(split.in_place, clip);
    EXPECT_TRUE(split.travel.is_zero());
    EXPECT_EQ(split.travel.at(1), glm::vec3(0));
  }
}

TEST(RootMotion, RefusesTravelThatCannotBeUndone) {
  const Clip clip{.duration = 2, .joints = {{"hips", {over_two_seconds(0, 1)}}}};
  const auto split = split_root_motion(walker({.scale = {1, 0, 1}}), clip);
  ASSERT_FALSE(split);
  EXPECT_THAT(split.error().message, ::testing::HasSubstr("a scale is 0"));
}

TEST(RootMotion, ThePoseInPlacePlusTheTravelIsTheClip) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    // The second joint travels, under a first that turns and scales.
    const Rig rig = test::random_rig(random, {.joints = 2, .pre_and_post = true, .scale = true});
    Clip clip = test::random_clip(random, rig, {.keyed_share = 1, .scale = true});
    clip.joints[0].translation = {};
    clip.joints[1].translation[0] = {
        {0, 0.4F, 1}, {0, 0.5F, 1}, {Ease::kCubicIn, Ease::kStepMidway, Ease::kLinear}};
    const RootMotionSplit split = *split_root_motion(rig, clip);
    ASSERT_TRUE(validate(split.in_place));
    ASSERT_FALSE(split.travel.is_zero());
    for (int step = 0; step <= 50; ++step) {
      const double time = step / 50.0;
      const glm::vec3 rebuilt =
          model_at(rig, split.in_place, time)[1].position + split.travel.at(time);
      ASSERT_LT(glm::distance(rebuilt, model_at(rig, clip, time)[1].position), 1e-3)
          << seed << " " << time;
    }
  }
}

}  // namespace
}  // namespace posewire::anim
