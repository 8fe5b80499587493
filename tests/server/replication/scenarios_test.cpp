// Faults that replication layers are known for, each as a story, in both modes.
#include <gmock/gmock.h>

#include <algorithm>

#include "common/assets/assets.h"
#include "tests/support/session.h"

namespace posewire::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Scenario : public testing::TestWithParam<Mode>, protected Session {
 protected:
  Scenario() { apply(Spawn{.character = "c", .rig = "t"}); }

  Viewer& watch(const std::string& name, sim::LinkSettings link = link_with_rtt(0.1)) {
    return join({.name = name, .client = {.mode = GetParam()}, .link = std::move(link)});
  }

  void play(const std::string& clip, double fade = 0) {
    apply(Play{.character = "c", .clip = clip, .fade = fade});
  }

  static void cut_off(Viewer& viewer, double from, double to) {
    for (sim::Link* link : {&viewer.peer->down, &viewer.peer->up}) {
      sim::LinkSettings settings = link->settings();
      settings.outages.push_back(outage(from, to));
      link->configure(settings);
    }
  }

  // Walks "c" along z at 2 m/s.
  void walk() {
    world().before_tick = [](room::Room& room) {
      EXPECT_TRUE(succeeds(room.apply(Move{"c", Position{0, 0, 2 * to_seconds(room.time())}})));
    };
  }

  // Keeps the most that the hand of "c" has moved from one frame to the next.
  static void watch_strides(Viewer& viewer, double& longest) {
    viewer.on_frame = [&viewer, &longest, last = std::optional<glm::dvec3>()]() mutable {
      const glm::dvec3 hand = to_glm(viewer.client().find("c").value().world_pose()[2].position);
      longest = std::max(longest, glm::distance(hand, last.value_or(hand)));
      last = hand;
    };
  }
};

INSTANTIATE_TEST_SUITE_P(Modes, Scenario, testing::Values(Mode::kJoints, Mode::kHybrid),
                         [](const auto& test) {
                           return test.param == Mode::kJoints ? "Joints" : "Hybrid";
                         });

TEST_P(Scenario, ALateJoinersFirstPoseHasTheRightPhaseAndWeightsAndNoOldEvents) {
  play("t/long");
  apply(Play{.character = "c", .clip = "t/arm", .fade = 20});
  run_to(4.5);
  Viewer& viewer = watch("late");
  while (!viewer.client().find("c")) world().run_for(std::chrono::milliseconds(1));
  const Character first = *viewer.client().find("c");
  ASSERT_LT(first.time(), 5);
  ASSERT_EQ(first.tracks().size(), 2);
  EXPECT_NEAR(first.tracks()[0].time, first.time() - 4, 1e-6);
  EXPECT_NEAR(first.tracks()[1].weight, first.time() / 20, 1e-6);
  EXPECT_LT(error_of(viewer), 0.002);
  show(viewer, 6.5);
  EXPECT_THAT(viewer.events,
              ElementsAre("c 5.00 looped t/arm", "c 6.00 looped t/long", "c 6.00 looped t/arm"));
}

TEST_P(Scenario, EachReturnToRangeIsLikeALateJoin) {
  play("t/long");
  const auto look_from = [&](double x) { apply(Focus{"v", Position{x, 0, 0}}); };
  look_from(500);
  Viewer& viewer = watch("v");
  for (const double start : {2.5, 6.5}) {
    run_to(start);
    EXPECT_FALSE(viewer.client().find("c"));
    look_from(5);
    show(viewer, start + 0.5);
    EXPECT_NEAR(viewer.x(), 1, 0.001);
    run_to(start + 1);
    look_from(500);
  }
  run_to(9);
  EXPECT_THAT(viewer.comings_and_goings,
              ElementsAre("2.50 entered c", "3.50 left c", "6.50 entered c", "7.50 left c"));
  EXPECT_THAT(viewer.events, IsEmpty());
}

TEST_P(Scenario, AOneShotPlaysOnceForEveryoneThoughEveryPacketIsDuplicated) {
  apply(Spawn{.character = "own", .rig = "t", .owner = "owner"});
  const sim::LinkSettings doubled{.delay = from_seconds(0.05), .duplicate = 1};
  Viewer& owner = watch("owner", doubled);
  Viewer& other = watch("other", doubled);
  run_to(1);
  ASSERT_TRUE(owner.client().send(Play{.character = "own", .clip = "t/ramp", .restart = true}));
  run_to(3);
  const auto once = ElementsAre(testing::HasSubstr("played"), testing::HasSubstr("stopped"),
                                testing::HasSubstr("ended"));
  EXPECT_THAT(server_events(), once);
  EXPECT_THAT(owner.events, once);
  EXPECT_EQ(other.events, server_events());
}

TEST_P(Scenario, APlayAndStopWithinOneTickBothArriveThoughTheirPacketIsLost) {
  Viewer& viewer = watch("v");
  cut_off(viewer, 0.99, 1.01);
  run_to(1);
  play("t/ten");
  apply(Stop{"c", "t/ten", 0});
  run_to(2);
  EXPECT_THAT(viewer.events,
              ElementsAre("c 1.00 played t/ten", "c 1.00 stopped t/ten", "c 1.00 ended t/ten"));
}

TEST_P(Scenario, AnAttackPlayedTwiceIsTwoPlaysWithTheirOwnStarts) {
  Viewer& viewer = watch("v");
  run_to(1);
  play("t/ramp");
  run_to(1.5);
  apply(Play{.character = "c", .clip = "t/ramp", .fade = 0.3, .restart = true});
  show(viewer, 1.6);
  const std::span<const TrackState> tracks = viewer.client().find("c")->tracks();
  ASSERT_EQ(tracks.size(), 2);
  EXPECT_NEAR(tracks[0].time, 0.6, 1e-6);
  EXPECT_FALSE(tracks[0].playing);
  EXPECT_NEAR(tracks[1].time, 0.1, 1e-6);
}

TEST_P(Scenario, EveryPeerSeesTheSamePartOfAFade) {
  Viewer& near = watch("near", {});
  Viewer& far = watch("far", link_with_rtt(0.3));
  run_to(2);
  apply(Play{.character = "c", .clip = "t/arm", .fade = 0.3, .weight = 0.01F});
  for (Viewer* viewer : {&near, &far}) {
    show(*viewer, 2.15);
    EXPECT_NEAR(viewer->client().find("c")->tracks()[0].weight, 0.005, 1e-7);
    EXPECT_NEAR(viewer->client().find("c")->local_pose()[1].translation.x, 0.5, 0.002);
  }
}

TEST_P(Scenario, ABacklogKeepsRootAndPoseTogetherAndAddsNoLastingDelay) {
  play("t/swing");
  walk();
  Viewer& viewer = watch("v");
  run_to(3);
  const double usual_delay = now() - viewer.client().time();
  for (int tick = 0; tick < 10; ++tick) {  // Ten ticks' packets all arrive together.
    viewer.peer->down.configure({.delay = from_seconds(0.05 + (10 - tick) / 30.0)});
    run_to(3 + (tick + 1) / 30.0);
  }
  viewer.peer->down.configure(link_with_rtt(0.1));
  run_to(4);
  EXPECT_NEAR(now() - viewer.client().time(), usual_delay, 0.005);
  EXPECT_LT(error_of(viewer), 0.003);
}

TEST_P(Scenario, LostPacketsAreBridgedOrHeldWithoutAJump) {
  Viewer& viewer = watch("v");
  for (const double start : {1.0, 3.0}) {
    for (const double single : {0.0, 0.2, 0.4})
      cut_off(viewer, start + single - 0.01, start + single + 0.01);
    cut_off(viewer, start + 0.99, start + 1.15);
  }
  run_to(0.8);
  double stride = 0;
  watch_strides(viewer, stride);
  run_to(2.5);
  EXPECT_EQ(stride, 0);

  play("t/swing", 0.3);
  world().before_tick = [](room::Room& room) {
    EXPECT_TRUE(
        succeeds(room.apply(Move{"c", Position{0, 0, 2 * (to_seconds(room.time()) - 2.5)}})));
  };
  run_to(5);
  EXPECT_LT(stride, 0.11);  // Its hand moves up to 6 cm a frame anyway.
  EXPECT_LT(error_of(viewer), 0.003);
}

TEST_P(Scenario, AClientThatCrawlsAtOneFrameASecondRecoversAtOnce) {
  play("t/swing");
  walk();
  Viewer& viewer = watch("v");
  run_to(2);
  const double usual_delay = now() - viewer.client().time();
  viewer.peer->frames_per_second = 1;
  run_to(7.5);
  viewer.peer->frames_per_second = 60;
  run_to(8.5);
  viewer.display = {};
  run_to(10);
  EXPECT_EQ(viewer.display.starved(), 0);
  EXPECT_LT(viewer.display.error().max(), 0.003);
  EXPECT_NEAR(now() - viewer.client().time(), usual_delay, 0.02);
  EXPECT_EQ(viewer.events, std::vector(server_events().begin() + 1, server_events().end()));
}

TEST_P(Scenario, TheRestPoseComesBackExactlyAndThenCostsNothing) {
  Viewer& viewer = watch("v");
  run_to(1);
  play("t/swing");
  run_to(2);
  apply(Stop{"c", "t/swing"});
  run_to(3);
  const std::uint64_t pose_bytes = server_side(viewer).traffic().pose_bytes;
  viewer.display = {};
  run_to(5);
  EXPECT_EQ(viewer.display.error().max(), 0);
  EXPECT_EQ(viewer.display.starved(), 0);
  EXPECT_EQ(server_side(viewer).traffic().pose_bytes, pose_bytes);
}

TEST_P(Scenario, ACharacterThatWasIdleForLongerThanAShortCounterRunsStillWakes) {
  Session fast({.room = {.tick_rate = 240}});
  fast.apply(Spawn{.character = "c", .rig = "t"});
  Viewer& viewer = fast.join({.name = "v",
                              .client = {.mode = GetParam()},
                              .link = link_with_rtt(0.05),
                              .frames_per_second = 10});
  fast.run_to(280);  // 67,200 ticks and packets.
  fast.apply(Play{.character = "c", .clip = "t/long", .fade = 0});
  fast.show(viewer, 279.99);
  EXPECT_EQ(viewer.x(), 0);
  fast.show(viewer, 280.5);
  EXPECT_NEAR(viewer.x(), 0.5, 0.001);
}

TEST_P(Scenario, AFloodOfForbiddenClipsIsRefusedAndCountedAndReachesNobody) {
  apply(Spawn{.character = "own", .rig = "t", .owner = "cheat", .allowed_clips = {"t/ten"}});
  Viewer& cheat = watch("cheat");
  Viewer& other = watch("other");
  run_to(1);
  cheat.on_frame = [&] {
    for (int count = 0; count < 17; ++count)
      ASSERT_TRUE(
          cheat.client().send(Play{.character = "own", .clip = "t/forty", .restart = true}));
  };
  run_to(3);
  cheat.on_frame = nullptr;
  run_to(4);
  const auto& refusals = world().host().counters().refusals;
  const std::uint64_t forbidden = refusals[static_cast<std::size_t>(ErrorCode::kForbidden)];
  EXPECT_NEAR(static_cast<double>(forbidden), 360, 5);  // A second's burst, then 120 a second.
  EXPECT_EQ(refusals[static_cast<std::size_t>(ErrorCode::kRateLimited)], 2040 - forbidden);
  EXPECT_EQ(
      std::ranges::count_if(cheat.replies,
                            [](const Reply& reply) { return reply.outcome.refusal.has_value(); }),
      2040);
  EXPECT_THAT(other.events, IsEmpty());
}

TEST_P(Scenario, PolicyDecidesWhoPlaysWhatAndARefusalHasAReason) {
  apply(Spawn{.character = "own", .rig = "t", .owner = "v"});
  Viewer& viewer = watch("v");
  run_to(1);
  for (const Play& play : {Play{"own", "t/ten"}, Play{"c", "t/ten"}, Play{"own", "t/tenn"}})
    ASSERT_TRUE(viewer.client().send(play));
  run_to(2);
  ASSERT_EQ(viewer.replies.size(), 3);
  EXPECT_FALSE(viewer.replies[0].outcome.refusal);
  EXPECT_EQ(viewer.replies[1].outcome.refusal.value().message,
            "play: 'v' does not own a character named 'c'");
  EXPECT_EQ(viewer.replies[2].outcome.refusal.value().message,
            "play: unknown clip 't/tenn'; did you mean 't/ten'?");
  EXPECT_EQ(viewer.client().state(), ConnectionState::kConnected);
}

TEST_P(Scenario, ARigWithItsJointsInAnotherOrderIsMatchedByName) {
  anim::Bundle permuted{.name = "p"};
  permuted.rigs.push_back({"", std::make_shared<const anim::Rig>(
                                   *anim::Rig::create({{"hand"}, {"body"}, {"arm", 1}}))});
  apply(Load{.name = "p", .data = wire::encode(permuted)});
  apply(Spawn{.character = "d", .rig = "p"});
  apply(Play{"d", "t/arm"});
  Viewer& viewer = watch("v");
  show(viewer, 1);
  const Character drawn = viewer.client().find("d").value();
  EXPECT_NEAR(drawn.local_pose()[drawn.find_joint("arm").value()].translation.x, 100, 0.002);
  EXPECT_EQ(drawn.local_pose()[drawn.find_joint("hand").value()].translation.x, 0);
}

TEST_P(Scenario, ChangingARigWithOldPacketsInFlightIsAtomic) {
  Viewer& viewer = watch("v", {.delay = from_seconds(0.05), .jitter = from_seconds(0.12)});
  std::vector<std::size_t> joint_counts;
  viewer.on_frame = [&] {
    EXPECT_LE(viewer.client().characters().size(), 1);
    for (const Character& drawn : viewer.client().characters()) {
      EXPECT_EQ(drawn.world_pose().size(), drawn.rig() == "t" ? 3 : 7);
      if (joint_counts.empty() || joint_counts.back() != drawn.joints().size())
        joint_counts.push_back(drawn.joints().size());
    }
  };
  walk();
  run_to(1.9);
  const std::uint64_t rejected = viewer.client().stats().packets_rejected;  // Of the handshake.
  for (int swap = 1; swap <= 4; ++swap) {
    run_to(1 + swap);
    apply(Despawn{"c"});
    apply(Spawn{.character = "c", .rig = swap % 2 == 0 ? "t" : "r6"});
  }
  run_to(6);
  EXPECT_THAT(joint_counts, ElementsAre(3, 7, 3, 7, 3));
  ASSERT_EQ(viewer.comings_and_goings.size(), 9);
  for (std::size_t index = 0; index < 9; ++index) {
    EXPECT_THAT(viewer.comings_and_goings[index],
                testing::HasSubstr(index % 2 == 0 ? "entered" : "left"));
  }
  EXPECT_EQ(viewer.client().stats().packets_rejected, rejected);
}

TEST_P(Scenario, ATeleportAndAVisibilityChangeCutInsteadOfSliding) {
  apply(Play{.character = "c", .clip = "t/blink", .fade = 0, .looped = true});
  Viewer& viewer = watch("v");
  cut_off(viewer, 1.99, 2.01);
  run_to(1);
  viewer.on_frame = [&] {
    const Character drawn = viewer.client().find("c").value();
    EXPECT_THAT(drawn.root().position.x, testing::AnyOf(0, testing::DoubleNear(1e5, 0.001)));
    EXPECT_THAT(drawn.property_values()[0], testing::AnyOf(0, 1));
  };
  run_to(2);
  apply(Move{.character = "c", .position = Position{1e5, 0, 0}, .teleport = true});
  show(viewer, 2.8);
  EXPECT_LT(error_of(viewer), 0.001);
  EXPECT_EQ(viewer.client().find("c")->property_values()[0], 0);
  EXPECT_NEAR(viewer.client().find("c")->property_values()[1], 1.6, 0.002);
}

TEST_P(Scenario, APoseWithNoFadeCutsInAndOut) {
  Viewer& viewer = watch("v");
  run_to(1);
  viewer.on_frame = [&] {
    EXPECT_THAT(viewer.x(), testing::AnyOf(0, testing::FloatNear(1, 0.001F)));
  };
  apply(SetPose{.character = "c", .joints = {{"body", Vec3{1, 1, 0}}}});
  run_to(2);
  EXPECT_NEAR(viewer.x(), 1, 0.001);
  apply(SetPose{.character = "c", .weight = 0});
  run_to(3);
  EXPECT_EQ(viewer.x(), 0);
}

TEST_P(Scenario, AHiddenCharacterIsNeverSent) {
  apply(Hide{"v", "c"});
  play("t/swing");
  Viewer& viewer = watch("v");
  run_to(1.5);
  EXPECT_EQ(server_side(viewer).traffic().pose_bytes + server_side(viewer).traffic().asset_bytes,
            0);
  apply(Show{"v", "c"});
  run_to(2.5);
  apply(Hide{"v", "c"});
  play("t/ten");
  run_to(3.5);
  EXPECT_THAT(viewer.comings_and_goings, ElementsAre("1.50 entered c", "2.50 left c"));
  EXPECT_THAT(viewer.events, ElementsAre("c 2.00 looped t/swing"));
}

TEST_P(Scenario, AReplacedClipReachesViewersWithoutAPop) {
  play("t/ten");
  Viewer& viewer = watch("v");
  run_to(1);
  double stride = 0;
  watch_strides(viewer, stride);
  apply(Load{.name = "t",
             .data = wire::encode(with_clip(test_bundle(), "ten", slide(10.1F, 10.1F, 3)))});
  run_to(7);
  EXPECT_NEAR(viewer.x(), 10.1, 0.001);
  EXPECT_LT(stride, 0.03);  // The hand goes 0.3 m in twelve frames.
  EXPECT_EQ(room().library().retired_versions(), 0);
}

TEST_P(Scenario, SwitchingModesShowsNoPop) {
  play("t/swing");
  walk();
  Viewer& viewer = watch("v");
  for (int turn = 1; turn <= 6; ++turn) {
    run_to(turn);
    viewer.client().set_mode(turn % 2 == 0 ? Mode::kJoints : Mode::kHybrid);
  }
  EXPECT_LT(viewer.display.error().max(), 0.004);
  EXPECT_EQ(viewer.display.starved(), 0);
}

TEST_P(Scenario, PhysicsAndOutsidePosesReachViewersAndASleepingRagdollCostsNothing) {
  Session grounded({.room = {.ground = 0}});
  grounded.apply(Load{.name = "hero", .path = "examples/assets/hero.mc3.xml"});
  grounded.apply(Spawn{.character = "c", .rig = "hero"});
  grounded.apply(Play{"c", "hero/Walk"});
  Viewer& viewer =
      grounded.join({.name = "v", .client = {.mode = GetParam()}, .link = link_with_rtt(0.1)});
  grounded.run_to(1);
  grounded.apply(
      SetPose{.character = "c", .joints = {{"Head", std::nullopt, Quat{0, 1, 0, 2}}}, .fade = 0.3});
  grounded.show(viewer, 1.5);
  EXPECT_LT(grounded.error_of(viewer), 0.001);

  grounded.run_to(2);
  grounded.apply(Drive{.character = "c", .kinematic = false, .angular_strength = 0});
  grounded.apply(Drive{.character = "c", .joints = {"Hips"}, .linear_strength = 0});
  grounded.show(viewer, 2.5);
  EXPECT_LT(grounded.error_of(viewer), 0.001);
  grounded.run_to(12);
  const std::uint64_t pose_bytes = grounded.server_side(viewer).traffic().pose_bytes;
  grounded.run_to(15);
  EXPECT_EQ(grounded.server_side(viewer).traffic().pose_bytes, pose_bytes);
  const Character fallen = viewer.client().find("c").value();
  EXPECT_LT(fallen.world_pose()[fallen.find_joint("Head").value()].position.y, 0.5);
  EXPECT_LT(grounded.error_of(viewer), 0.001);
}

TEST_P(Scenario, PosesAreWithinToleranceOneSecondAfterAnOutage) {
  sim::LinkSettings link = link_with_rtt(0.1);
  link.outages = {outage(2, 5)};
  Viewer& viewer = watch("v", link);
  play("t/swing");
  walk();
  run_to(3);
  play("t/long", 0.2);
  run_to(6);
  show(viewer, std::ceil(viewer.client().time() * 30) / 30);
  EXPECT_LT(error_of(viewer), 0.001);
  EXPECT_LT(now() - viewer.client().time(), 0.2);
}

}  // namespace
}  // namespace posewire::test
