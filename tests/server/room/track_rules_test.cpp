// Each rule of docs/animation.md, with numbers worked out by hand. See test_bundle() for the clips.
#include <gmock/gmock.h>

#include "tests/support/finished_tick.h"
#include "tests/support/stage.h"

namespace posewire::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr float kClose = 2e-3F;
constexpr std::size_t kArm = 1;
constexpr std::size_t kHand = 2;

TEST(Play, RampsItsWeightFromZeroOverTheFade) {
  Stage stage;
  stage.apply(Play{.clip = "t/ten", .fade = 0.4, .weight = 0.5});
  EXPECT_NEAR(stage.x_at(0), 0, kClose);
  EXPECT_NEAR(stage.x_at(0.13), 10 * 0.5 * 0.13 / 0.4, kClose);
  EXPECT_NEAR(stage.x_at(0.6), 5, kClose);
}

TEST(Play, WithNegativeSpeedStartsAtTheEnd) {
  Stage stage;
  stage.apply(Play{.clip = "t/ramp", .fade = 0, .speed = -2});
  EXPECT_NEAR(stage.x_at(0), 1, kClose);
  EXPECT_NEAR(stage.x_at(0.2), 0.6, kClose);
  EXPECT_THAT(stage.events_until(1),
              ElementsAre("0.00 played t/ramp", "0.50 stopped t/ramp", "0.60 ended t/ramp"));
}

TEST(Play, OnATrackThatIsPlayingChangesNothing) {
  Stage stage;
  stage.apply(Play{.clip = "t/long", .fade = 0});
  stage.run_to(0.5);
  stage.apply(Play{.clip = "t/#4", .weight = 0.1F, .speed = 3});
  EXPECT_NEAR(stage.x_at(1), 1, kClose);
  EXPECT_THAT(stage.events_until(1), ElementsAre("0.00 played t/long"));
}

TEST(Play, WithRestartFadesANewPlayInOverTheOld) {
  Stage stage;
  stage.apply(Play{.clip = "t/long", .fade = 0});
  stage.run_to(1);
  stage.apply(Play{.clip = "t/long", .fade = 0.4, .restart = true});
  EXPECT_NEAR(stage.x_at(1.1), 0.25 * 0.1 + 0.75 * 1.1, kClose);
  EXPECT_THAT(stage.events_until(1.5), ElementsAre("0.00 played t/long", "1.00 stopped t/long",
                                                   "1.00 played t/long", "1.40 ended t/long"));
}

TEST(Play, OnAStoppedTrackLeavesTheOldPlayItsRankAndFade) {
  Stage stage;
  stage.apply(Play{.clip = "t/ten", .track = "a", .fade = 0});
  stage.apply(Play{.clip = "t/twenty", .fade = 0, .weight = 0.5});
  stage.apply(Stop{.track = "a", .fade = 1});
  stage.apply(Play{.clip = "t/forty", .track = "a", .fade = 1});
  // The new play takes 0.2, then twenty its 0.5, and the old play the 0.3 left of its 0.8.
  EXPECT_NEAR(stage.x_at(0.2), 0.2 * 40 + 0.5 * 20 + 0.3 * 10, 5 * kClose);
}

TEST(Blending, GivesEachChannelToTheHighestPriorityThatKeysIt) {
  Stage stage;
  stage.apply(Play{.clip = "t/arm", .fade = 0, .weight = 0.25, .priority = Priority::kAction2});
  stage.apply(Play{.clip = "t/ten", .fade = 0, .weight = 0.5, .priority = Priority::kMovement});
  stage.apply(Play{.clip = "t/forty", .fade = 0, .priority = Priority::kCore});
  EXPECT_NEAR(stage.x_at(0), 0.5 * 10 + 0.5 * 40, 5 * kClose);
  EXPECT_NEAR(stage.x_at(0, kArm), 0.25 * 100 + 0.5 * 10 + 0.25 * 40, 5 * kClose);
}

TEST(Blending, BreaksTiesByTheCharactersRule) {
  for (const auto& [ties, x] : {std::pair(Ties::kLatest, 0.75 * 20 + 0.25 * 10),
                                std::pair(Ties::kMix, 0.5 * 20 + 0.5 * 10)}) {
    Stage stage(20, {.rig = "t", .ties = ties});
    stage.apply(Play{.clip = "t/ten", .fade = 0, .weight = 0.75});
    stage.apply(Play{.clip = "t/twenty", .fade = 0, .weight = 0.75});
    EXPECT_NEAR(stage.x_at(0), x, 5 * kClose);
  }
}

TEST(Blending, AMaskTakesInEachJointsSubtree) {
  Stage stage;
  stage.apply(Play{.clip = "t/ten", .fade = 0});
  stage.apply(Play{.clip = "t/forty", .fade = 0, .mask = {"arm"}});
  EXPECT_NEAR(stage.x_at(0), 10, kClose);
  EXPECT_NEAR(stage.x_at(0, kArm), 40, kClose);
  EXPECT_NEAR(stage.x_at(0, kHand), 40, kClose);
}

TEST(Blending, AdditiveTracksAddTheirDifferenceFromABaseOutsideTheBudget) {
  Stage stage;
  stage.apply(Play{
      .clip = "t/ramp", .fade = 0, .weight = 0.5, .priority = Priority::kCore, .additive = true});
  stage.apply(Play{.clip = "t/ten", .fade = 0});
  stage.apply(Play{
      .clip = "t/forty", .fade = 0, .weight = 0.1F, .additive = true, .additive_base = "t/twenty"});
  EXPECT_NEAR(stage.x_at(0.6), 10 + 0.5 * 0.6 + 0.1 * (40 - 20), 5 * kClose);
}

TEST(Blending, PropertiesBlendAndVisibleIsTrueFromAHalf) {
  for (const auto& [weight, visible] : {std::pair(0.5F, 1.0F), std::pair(0.6F, 0.0F)}) {
    Stage stage;
    stage.apply(Play{.clip = "t/blink", .fade = 0, .weight = weight});
    const std::span<const float> properties = stage.pose_at(0.75).properties();
    EXPECT_EQ(properties[0], visible);
    EXPECT_NEAR(properties[1], 1.5 * weight, kClose);
  }
}

TEST(Group, NeverLetsTheRestPoseShowEvenWhenFadesInterruptEachOther) {
  Stage stage;
  stage.apply(Play{.clip = "t/ten", .fade = 0, .group = "legs"});
  stage.run_to(0.5);
  stage.apply(Play{.clip = "t/twenty", .fade = 0.4, .group = "legs"});
  stage.run_to(0.7);
  stage.apply(Play{.clip = "t/forty", .fade = 1, .group = "legs"});
  EXPECT_NEAR(stage.x_at(0.7), 15, 5 * kClose);
  EXPECT_NEAR(stage.x_at(1.2), 0.5 * 15 + 0.5 * 40, 5 * kClose);
  EXPECT_THAT(stage.events_until(1.9),
              testing::IsSupersetOf({"0.50 stopped t/ten", "0.70 stopped t/twenty",
                                     "1.70 ended t/ten", "1.70 ended t/twenty"}));
}

TEST(Group, CanBeSwitchedEveryTickForEver) {
  Stage stage(60);
  stage.apply(Play{.clip = "t/ten", .track = "b", .fade = 0, .group = "legs"});
  for (int tick = 0; tick < 600; ++tick) {
    stage.apply(
        Play{.clip = "t/ten", .track = tick % 2 == 0 ? "a" : "b", .fade = 0.2, .group = "legs"});
    ASSERT_NEAR(stage.x_at(tick / 60.0), 10, 0.1);
  }
}

TEST(SyncTo, FollowsThePhaseThroughChangesAndCarriesOnFromWhereTheLeaderEnds) {
  Stage stage;
  stage.apply(Play{.clip = "t/ramp", .fade = 0, .looped = true});
  stage.run_to(0.25);
  stage.apply(Play{.clip = "t/long", .fade = 0, .sync_to = "t/ramp"});
  EXPECT_NEAR(stage.x_at(0.25), 0.5, kClose);
  stage.run_to(0.5);
  stage.apply(Adjust{.track = "t/ramp", .speed = 0.5});
  EXPECT_NEAR(stage.x_at(0.7), 2 * 0.6, kClose);
  stage.run_to(0.8);
  stage.apply(Adjust{.track = "t/ramp", .speed = 2, .time = 0.1});
  stage.apply(Stop{.track = "t/ramp", .fade = 0.13});
  EXPECT_NEAR(stage.x_at(1.2), 2 * (0.1 + 2 * 0.13) + 0.27, kClose);
}

TEST(SyncTo, WaitsWhileTheLeaderHoldsItsEnd) {
  Stage stage;
  stage.apply(Play{.clip = "t/ramp", .fade = 0, .time = 0.47, .hold = true});
  stage.apply(
      Play{.clip = "t/long", .fade = 0, .looped = false, .sync_to = "t/ramp", .hold = true});
  EXPECT_NEAR(stage.x_at(0.8), 2, kClose);
  stage.run_to(1);
  stage.apply(Adjust{.track = "t/ramp", .speed = -1});
  EXPECT_NEAR(stage.x_at(1.25), 1.5, kClose);
}

TEST(SyncTo, LetsTwoGaitsHandThePhaseBackAndForth) {
  Stage stage;
  stage.apply(Play{.clip = "t/ramp", .fade = 0, .looped = true, .group = "legs"});
  stage.apply(Play{.clip = "t/long", .fade = 1, .group = "legs", .sync_to = "t/ramp"});
  stage.run_to(0.3);
  stage.apply(
      Play{.clip = "t/ramp", .fade = 0, .looped = true, .group = "legs", .sync_to = "t/long"});
  EXPECT_NEAR(stage.x_at(0.5), 0.5, kClose);
}

TEST(Stop, RampsFromWhereTheWeightIsWhileTimeRunsOn) {
  Stage stage;
  stage.apply(Play{.clip = "t/long", .fade = 1});
  stage.run_to(0.5);
  stage.apply(Stop{.track = "t/long", .fade = 0.5});
  EXPECT_NEAR(stage.x_at(0.75), 0.25 * 0.75, kClose);
  stage.apply(Stop{.track = "t/long", .fade = 0});
  stage.apply(Stop{.track = "never played"});
  EXPECT_THAT(stage.events_until(1.5),
              ElementsAre("0.00 played t/long", "0.50 stopped t/long", "1.00 ended t/long"));
}

TEST(StopAll, SparesItsExceptions) {
  Stage stage;
  for (const char* clip : {"t/ten", "t/twenty", "t/forty"})
    stage.apply(Play{.clip = clip, .fade = 0});
  stage.events_until(0.45);
  stage.apply(StopAll{.except = {"t/ten"}});
  EXPECT_THAT(stage.events_until(0.9), ElementsAre("0.50 stopped t/twenty", "0.50 stopped t/forty",
                                                   "0.75 ended t/twenty", "0.75 ended t/forty"));
  EXPECT_NEAR(stage.x_at(0.9), 10, kClose);
}

TEST(Adjust, ChangesSpeedTimeAndLoopingWithNoOtherJump) {
  Stage stage;
  stage.apply(Play{.clip = "t/long", .fade = 0});
  stage.run_to(0.5);
  stage.apply(Adjust{.track = "t/long", .speed = 0});
  EXPECT_NEAR(stage.x_at(0.9), 0.5, kClose);
  stage.run_to(1);
  stage.apply(Adjust{.track = "t/long", .speed = -1});
  EXPECT_NEAR(stage.x_at(1.75), 1.75, kClose);
  stage.run_to(2);
  stage.apply(Adjust{.track = "t/long", .time = 0.3, .looped = false});
  EXPECT_NEAR(stage.x_at(2.1), 0.2, kClose);
  EXPECT_THAT(stage.events_until(3), ElementsAre("0.00 played t/long", "1.50 looped t/long",
                                                 "2.30 stopped t/long", "2.40 ended t/long"));
}

TEST(Adjust, RampsWeightAndZeroDoesNotStop) {
  Stage stage;
  stage.apply(Play{.clip = "t/long", .fade = 0});
  stage.apply(Adjust{.track = "t/long", .weight = 0, .fade = 0.4});
  EXPECT_NEAR(stage.x_at(0.1), 0.75 * 0.1, kClose);
  stage.run_to(1);
  stage.apply(Adjust{.track = "t/long", .weight = 1, .fade = 0});
  EXPECT_NEAR(stage.x_at(1.2), 1.2, kClose);
  EXPECT_THAT(stage.events_until(1.5), ElementsAre("0.00 played t/long"));
}

TEST(EndOfClip, KeepsTheLastPoseAndFadesAtExactTimesThoughEventsRoundUp) {
  Stage stage;
  stage.apply(Play{.clip = "t/ramp", .fade = 0, .time = 0.48, .end_fade = 0.2});
  EXPECT_NEAR(stage.x_at(0.57), 0.75, kClose);
  EXPECT_THAT(stage.events_until(1),
              ElementsAre("0.00 played t/ramp", "0.55 stopped t/ramp", "0.75 ended t/ramp"));
}

TEST(EndOfClip, WrapsIfLoopedAndStaysIfHeld) {
  Stage stage;
  stage.apply(Play{.clip = "t/ramp", .track = "held", .fade = 0, .hold = true});
  stage.apply(Play{.clip = "t/ramp", .track = "loop", .fade = 0, .looped = true, .mask = {"arm"}});
  EXPECT_NEAR(stage.x_at(1.3), 1, kClose);
  EXPECT_NEAR(stage.x_at(1.3, kArm), 0.3, kClose);
  EXPECT_THAT(stage.events_until(1.9),
              ElementsAre("0.00 played held", "0.00 played loop", "1.00 looped loop"));
}

TEST(Markers, FireOnceOnEveryPassHoweverManyLoopsATickSpans) {
  Stage stage;
  stage.apply(Play{.clip = "t/marked", .track = "m", .speed = 45, .looped = true});
  EXPECT_THAT(stage.events_until(0), ElementsAre("0.00 played m", "0.00 marker m start"));
  EXPECT_THAT(stage.events_until(0.05),
              ElementsAre("0.05 marker m step left", "0.05 marker m end", "0.05 looped m",
                          "0.05 marker m start", "0.05 marker m step left", "0.05 marker m end",
                          "0.05 looped m", "0.05 marker m start", "0.05 marker m step left"));
}

TEST(Markers, FireInReverseAndAtTheVeryEnd) {
  Stage stage;
  stage.apply(Play{.clip = "t/marked", .track = "m", .speed = -3, .end_fade = 0});
  EXPECT_THAT(stage.events_until(1),
              ElementsAre("0.00 played m", "0.00 marker m end", "0.25 marker m step left",
                          "0.35 marker m start", "0.35 stopped m", "0.35 ended m"));
}

TEST(Markers, DoNotFireOnASeekOrTwiceWhenTheSpeedChangesOnOne) {
  Stage stage;
  stage.apply(Play{.clip = "t/marked", .track = "m", .time = 0.1, .hold = true});
  stage.run_to(0.15);
  stage.apply(Adjust{.track = "m", .speed = 0.5});
  EXPECT_THAT(stage.events_until(0.3), ElementsAre("0.00 played m", "0.15 marker m step left"));
  for (const double time : {0.05, 0.25, 0.7}) {
    stage.apply(Adjust{.track = "m", .time = time});
    EXPECT_THAT(stage.events_until(to_seconds(stage.room().time()) + 0.1), IsEmpty());
  }
}

TEST(Pose, SetsJointsOverTheClipsByARampedWeight) {
  Stage stage;
  stage.apply(Play{.clip = "t/ten", .fade = 0});
  stage.apply(SetPose{.joints = {{"arm", Vec3{20, 1, 0}}, {"hand", std::nullopt, Quat{0, 0, 1, 1}}},
                      .fade = 0.5});
  EXPECT_NEAR(stage.x_at(0.25, kArm), 15, kClose);
  EXPECT_NEAR(glm::degrees(glm::angle(stage.pose_at(0.25).joint(kHand).rotation)), 45, 0.01);
  EXPECT_NEAR(stage.x_at(0.25, kHand), 10, kClose);

  // A new value in mid-fade starts from what is showing: 16 at 0.3 s.
  stage.apply(SetPose{.joints = {{"arm", Vec3{0, 1, 0}}}, .fade = 0.2});
  EXPECT_NEAR(stage.x_at(0.4, kArm), 8, kClose);
  stage.run_to(1);
  stage.apply(SetPose{.weight = 0, .fade = 0.2});
  EXPECT_NEAR(stage.x_at(1.1, kArm), 5, kClose);
  EXPECT_NEAR(stage.x_at(1.3, kArm), 10, kClose);
  EXPECT_TRUE(test::overridden_joints(stage.room(), "c").none());
}

TEST(Load, CrossFadesPlayingTracksToTheNewClipAtTheSamePhase) {
  Stage stage;
  stage.apply(Play{.clip = "t/long", .fade = 0});
  stage.run_to(0.5);
  ASSERT_TRUE(succeeds(
      stage.room().load(*room::prepare(with_clip(test_bundle(), "long", slide(10, 14, 4))))));
  EXPECT_NEAR(stage.x_at(0.5), 0.5, kClose);
  EXPECT_NEAR(stage.x_at(0.6), 0.5 * 0.55 + 0.5 * 11.1, kClose);
  EXPECT_NEAR(stage.x_at(1), 11.5, kClose);
  EXPECT_THAT(stage.events_until(1), ElementsAre("0.00 played t/long"));
}

TEST(RootMotion, GoesToTheGameInsteadOfThePose) {
  Stage stage;
  stage.apply(Play{.clip = "t/long", .fade = 0, .speed = 1.5, .root_motion = true});
  EXPECT_NEAR(stage.x_at(1.5), 0, kClose);
  const auto time = [](double seconds) { return RoomTime(from_seconds(seconds)); };
  EXPECT_NEAR(
      stage.character().timeline().root_motion(time(1.1), time(1.5), Ties::kLatest).travel.x, 0.6,
      kClose);  // Across the wrap.
}

TEST(Time, IsAsExactAfterThirtyDays) {
  Stage stage(30, {.rig = "t"}, Tick{30} * 86400 * 30);
  stage.apply(Play{.clip = "t/marked", .track = "m", .fade = 0, .looped = true});
  EXPECT_NEAR(stage.x_at(1.2345), 0.2345, 1e-4);
  EXPECT_THAT(stage.events_until(1.3),
              testing::IsSupersetOf({"0.27 marker m step left", "1.00 looped m"}));
}

TEST(Play, MayBeRepeatedAfterTheTrackThatItSyncedToHasEnded) {
  Stage stage;
  stage.apply(Play{.clip = "t/ten", .group = "legs"});
  for (int tick = 0; tick < 10; ++tick) {
    stage.apply(Play{.clip = "t/long", .group = "legs", .sync_to = "t/ten"});
    stage.run_to((tick + 1) / 20.0);
  }
  EXPECT_NEAR(stage.x_at(0.5), 0.2 + 0.4, kClose);
}

TEST(Markers, FireWhenAHeldTrackIsMadeToLoopAndNotForASeekBesideThePlay) {
  Stage stage;
  stage.apply(Play{.clip = "t/marked", .track = "m", .hold = true});
  stage.apply(Adjust{.track = "m", .time = 0.25});
  EXPECT_THAT(stage.events_until(0.95), ElementsAre("0.00 played m", "0.75 marker m end"));
  stage.apply(Adjust{.track = "m", .looped = true});
  EXPECT_THAT(stage.events_until(1.1), ElementsAre("1.00 looped m", "1.00 marker m start"));
}

TEST(Pose, WithNoFadeIsACutThatPhysicsFollowsOnlyAfterItsTick) {
  Stage stage(30);
  stage.apply(SetPose{.joints = {{"hand", Vec3{0, 1, 0}}}});
  stage.apply(Drive{
      .joints = {"hand"}, .kinematic = false, .linear_strength = 1 / 60.0F, .max_force = 1e9});
  stage.run_to(0.5);
  stage.apply(SetPose{.joints = {{"hand", Vec3{0, 2, 0}}}});
  const float sag = stage.pose_at(0.5 - 1 / 30.0).joint(kHand).translation.y;
  EXPECT_NEAR(stage.pose_at(0.5).joint(kHand).translation.y, sag, 0.02);
  // Critically damped at 1 Hz: 1 - (1 + pi) exp(-pi) of the step after half a second, less its sag.
  EXPECT_NEAR(stage.pose_at(1).joint(kHand).translation.y, 1 + 0.821 - 0.245, 0.02);
}

}  // namespace
}  // namespace posewire::test
