// An owner's own character: prediction, local tracks and live poses, at a 150 ms round trip.
#include <gmock/gmock.h>

#include <algorithm>

#include "client_sdk/core/predict/predictor.h"
#include "common/assets/assets.h"
#include "tests/support/random_commands.h"
#include "tests/support/session.h"

namespace posewire::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr double kFrame = 1 / 60.0;

class Owner : public testing::TestWithParam<Mode>, protected Session {
 protected:
  Owner() {
    apply(Spawn{.character = "c", .rig = "t", .owner = "me"});
    run_to(2);
  }

  Character character() const { return me.client().find("c").value(); }
  CommandId send(Command command) const { return *me.client().send(std::move(command)); }

  // Fails the test if x ever moves more than this in a frame.
  void limit_stride(double most) {
    me.on_frame = [this, most, last = me.x()]() mutable {
      EXPECT_NEAR(me.x(), std::exchange(last, me.x()), most) << "at " << now();
    };
  }

  static std::vector<std::string> kinds(std::vector<std::string> events) {
    for (std::string& event : events) event.erase(0, event.find(' ', 2) + 1);
    return events;
  }

  Viewer& me = join({.name = "me",
                     .client = {.mode = GetParam()},
                     .link = {.delay = from_seconds(0.075), .jitter = from_seconds(0.01)}});
  Viewer& other = join({.name = "other", .link = link_with_rtt(0.05)});
};

INSTANTIATE_TEST_SUITE_P(Modes, Owner, testing::Values(Mode::kJoints, Mode::kHybrid),
                         [](const auto& test) {
                           return test.param == Mode::kJoints ? "Joints" : "Hybrid";
                         });

TEST_P(Owner, ASwingStartsInTheFrameItIsAskedForAndItsTimeNeverJumps) {
  const double started = character().time();
  send(Play{.character = "c", .clip = "t/marked", .track = "m", .fade = 0, .time = 0.1});
  EXPECT_NEAR(me.x(), 0.1, 1e-4);
  int frames = 0;
  me.on_frame = [&] {
    const double expected = 0.1 + character().time() - started;
    if (expected > 1) return;
    ASSERT_EQ(character().tracks().size(), 1);
    EXPECT_NEAR(character().tracks()[0].time, expected, 1e-6);
    EXPECT_NEAR(me.x(), expected, 1e-3);
    EXPECT_NEAR(character().tracks()[0].time, 0.1 + (++frames) * kFrame, kFrame);
  };
  run_to(5);
  EXPECT_NEAR(frames, 54, 1);
  EXPECT_THAT(kinds(me.events), ElementsAre("played m", "marker m step left", "marker m end",
                                            "stopped m", "ended m"));
  EXPECT_EQ(kinds(other.events), kinds(me.events));
  EXPECT_THAT(character().tracks(), IsEmpty());
}

TEST_P(Owner, StopAndAdjustShowAtOnceEvenOnATrackThatTheServerStarted) {
  apply(Play{.character = "c", .clip = "t/ten", .fade = 0});
  run_to(2.5);
  send(Adjust{.character = "c", .track = "t/ten", .weight = 0.5F, .fade = 0});
  EXPECT_NEAR(me.x(), 5, 1e-3);
  limit_stride(1e-3);
  run_to(2.9);
  send(Stop{"c", "t/ten", 0});
  EXPECT_EQ(me.x(), 0);
  limit_stride(0);
  run_to(5);
  EXPECT_THAT(kinds(me.events), ElementsAre("played t/ten", "stopped t/ten", "ended t/ten"));
}

TEST_P(Owner, ARefusedPlayBlendsOutWithItsReasonAndWhatItStoppedComesBack) {
  apply(Play{.character = "c", .clip = "t/ten", .fade = 0, .weight = 0.1F, .group = "legs"});
  run_to(2.5);
  limit_stride(0.3);
  const CommandId id =
      send(Play{.character = "c", .clip = "t/twenty", .weight = 0.1F, .speed = 9, .group = "legs"});
  run_to(2.65);
  EXPECT_NEAR(me.x(), 2, 1e-3);
  run_to(4);
  EXPECT_NEAR(me.x(), 1, 1e-3);
  ASSERT_EQ(me.replies.size(), 1);
  EXPECT_EQ(me.replies[0].command, id);
  EXPECT_THAT(me.replies[0].outcome.refusal.value().message,
              HasSubstr("over an owner's limit of 4"));
  ASSERT_EQ(character().tracks().size(), 1);
  EXPECT_EQ(character().tracks()[0].track, "t/ten");
  EXPECT_EQ(std::ranges::count(kinds(me.events), "played t/ten"), 2);
}

TEST_P(Owner, APlayEveryFrameIsSentOnceForEachTimeThatTheTrackPlays) {
  Viewer& controller =
      join({.name = "game", .role = Role::kController, .link = link_with_rtt(0.1)});
  apply(Spawn{.character = "npc", .rig = "t"});
  run_to(3);
  me.on_frame = [&] { send(Play{"c", "t/ramp"}); };
  controller.on_frame = [&] { EXPECT_TRUE(controller.client().send(Play{"npc", "t/#0"})); };
  run_to(6.5);
  EXPECT_EQ(controller.replies.size(), 1);
  EXPECT_EQ(me.replies.size(), 4);
  EXPECT_EQ(std::ranges::count(kinds(me.events), "played t/ramp"), 4);
  EXPECT_EQ(std::ranges::count(kinds(server_events()), "played t/ramp"), 4);
}

TEST_P(Owner, WhatAControllerDoesToAPredictedTrackIsCarriedAcrossWithoutAJump) {
  send(Play{.character = "c", .clip = "t/long", .fade = 0});
  limit_stride(1.2 * kFrame);
  run_to(2.6);
  apply(Adjust{.character = "c", .track = "t/long", .speed = 0.25});
  run_to(3.2);
  EXPECT_EQ(character().tracks()[0].speed, 0.25);
  apply(Stop{"c", "t/long", 1.5});
  run_to(6);
  EXPECT_THAT(kinds(me.events), ElementsAre("played t/long", "stopped t/long", "ended t/long"));
}

TEST_P(Owner, APredictedPlayRanksWhereTheServerPutsIt) {
  send(Play{"c", "t/ten"});
  run_to(2.03);
  apply(Play{"c", "t/twenty"});  // It gets there first.
  run_to(3);
  EXPECT_NEAR(other.x(), 10, 0.002);
  EXPECT_NEAR(me.x(), 10, 0.002);
}

TEST_P(Owner, AFollowerThatTheServerStartedKeepsPhaseWithAPredictedLeader) {
  apply(Play{.character = "c", .clip = "t/ten"});
  apply(Play{.character = "c", .clip = "t/long", .sync_to = "t/ten"});
  run_to(2.5);
  send(Adjust{.character = "c", .track = "t/ten", .speed = 1.7});
  me.on_frame = [&] {
    EXPECT_NEAR(character().tracks()[1].time, 2 * character().tracks()[0].time, 1e-6);
  };
  run_to(4);
}

TEST_P(Owner, ALocalTrackIsSeenByNobodyElse) {
  ASSERT_TRUE(succeeds(me.client().play_local({.character = "c", .clip = "t/ten", .fade = 0})));
  EXPECT_NEAR(me.x(), 10, 1e-3);
  run_to(2.5);
  EXPECT_NEAR(me.x(), 10, 1e-3);
  EXPECT_EQ(send(Stop{"c", "t/ten"}), 0);
  run_to(3);
  EXPECT_EQ(me.x(), 0);
  EXPECT_THAT(kinds(me.events), ElementsAre("played t/ten", "stopped t/ten", "ended t/ten"));
  EXPECT_THAT(server_events(), IsEmpty());
  EXPECT_TRUE(fails_with(other.client().play_local({"c", "t/ten"}), "has not reached this client"));
}

TEST_P(Owner, RootMotionReachesTheGameFrameByFrame) {
  send(Play{.character = "c", .clip = "t/ramp", .fade = 0, .root_motion = true});
  float travelled = 0;
  me.on_frame = [&] {
    travelled += character().root_motion().x;
    EXPECT_NEAR(me.x(), 0, 1e-4);
  };
  run_to(4);
  EXPECT_NEAR(travelled, 1, 1e-3);
}

TEST_P(Owner, WhateverItAndAControllerDoItEndsUpWithTheServersTracks) {
  for (unsigned seed = 0; seed < 15; ++seed) {
    std::mt19937 random(seed);
    Session session({.room = {.owner_max_speed = 1.5}, .seed = seed});
    session.apply(Load{.name = "r", .data = wire::encode(random_bundle(random, true))});
    session.apply(Spawn{.character = "c", .rig = "r", .owner = "me"});
    Viewer& owner = session.join(
        {.name = "me",
         .client = {.mode = GetParam()},
         .link = {.delay = from_seconds(0.075), .jitter = from_seconds(0.03), .loss = 0.05}});
    owner.measured = false;
    session.run_to(3);
    for (int step = 0; step < 60; ++step) {
      Command command = random_command(random, "c", true);
      // Which of two racing commands finds a one-shot still playing is a matter of luck.
      if (auto* play = std::get_if<Play>(&command)) play->looped = true;
      if (auto* adjust = std::get_if<Adjust>(&command)) adjust->looped.reset();
      if (random() % 3 != 0) {
        ASSERT_TRUE(owner.client().send(command));
      } else {
        [[maybe_unused]] const Status may_be_refused = session.room().apply(command);
      }
      session.run_to(3 + 0.05 * (step + 1));
    }
    session.run_to(9);
    std::vector<TrackState> truth;
    session.room().find("c")->timeline().states_at(session.room().time(), truth);
    const auto summary = [](std::span<const TrackState> tracks) {
      std::vector<std::tuple<std::string_view, std::string_view, float, double>> rows;
      for (const TrackState& track : tracks)
        rows.emplace_back(track.track, track.clip, track.weight, std::round(track.speed * 1e6));
      std::ranges::sort(rows);
      return rows;
    };
    EXPECT_EQ(summary(owner.client().find("c")->tracks()), summary(truth)) << "seed " << seed;
  }
}

TEST_P(Owner, ALivePoseIsSmoothDespiteJitterAndLossAndFadesBackWhenItStops) {
  apply(Play{.character = "c", .clip = "t/ten", .fade = 0, .weight = 0.1F});
  me.peer->up.configure({.delay = from_seconds(0.05), .jitter = from_seconds(0.04), .loss = 0.05});
  me.on_frame = [&] {
    const JointPose body{"body", Vec3{static_cast<float>(now() - 2) / 2, 1, 0}};
    EXPECT_TRUE(succeeds(me.client().stream_pose("c", {&body, 1})));
  };
  run_to(4);
  other.on_frame = [&, last = other.x()]() mutable {
    EXPECT_NEAR(other.x() - std::exchange(last, other.x()), kFrame / 2, 0.003);
  };
  run_to(6);
  EXPECT_NEAR(other.x(), (other.client().time() - 2 - 0.15) / 2, 0.04);
  EXPECT_NEAR(other.client().find("c")->local_pose()[1].translation.x, 1, 0.002);

  me.on_frame = nullptr;
  other.on_frame = [&, last = other.x()]() mutable {
    EXPECT_NEAR(other.x(), std::exchange(last, other.x()), 0.08);
  };
  run_to(7.5);
  EXPECT_NEAR(other.x(), 1, 0.001);
  const JointPose body{"body"};
  EXPECT_TRUE(fails_with(other.client().stream_pose("c", {&body, 1}), "does not own"));
}

TEST_P(Owner, ARayAtTheTimeThatAViewerDrewHitsTheJointThatItSaw) {
  apply(Load{.name = "hero", .path = "examples/assets/hero.mc3.xml"});
  apply(Spawn{.character = "runner", .rig = "hero"});
  apply(Play{"runner", "hero/Run"});
  world().before_tick = [](room::Room& room) {
    EXPECT_TRUE(succeeds(room.apply(Move{"runner", Position{20, 0, 6 * to_seconds(room.time())}})));
  };
  run_to(3);
  sim::Histogram distances;
  for (int shot = 0; shot < 100; ++shot) {
    run_to(now() + 0.037);
    const Character runner = me.client().find("runner").value();
    const std::vector<WorldTransform> drawn(runner.world_pose().begin(), runner.world_pose().end());
    const std::size_t head = runner.find_joint("Head").value();
    const glm::dvec3 target = to_glm(drawn[head].position) +
                              glm::dvec3(to_glm(drawn[head].rotation) *
                                         to_glm(runner.joints()[head].box->offset.translation));
    const Raycast ray{.origin = {0, target.y, target.z},
                      .direction = {1, 0, 0},
                      .time = me.client().time(),
                      .viewer = "me",
                      .ignore = {"c"}};
    run_to(now() + 0.075);  // The shot travels to the server.
    EXPECT_EQ(world().host().raycast(ray).hit.value().joint, "Head");
    EXPECT_FALSE(world()
                     .host()
                     .raycast({.origin = ray.origin, .direction = ray.direction, .ignore = {"c"}})
                     .hit);

    room::Rewinder rewinder;
    const room::PlacedPose& rewound = rewinder.rewind(
        room().state(), *room().state_of("runner"), RoomTime(from_seconds(*ray.time)), GetParam());
    std::vector<anim::ModelJoint> joints(drawn.size());
    anim::local_to_model(room().find("runner")->rig(), rewound.pose, joints);
    for (std::size_t joint = 0; joint < joints.size(); ++joint) {
      distances.add(glm::distance(to_glm(anim::to_world(rewound.root, joints[joint]).position),
                                  to_glm(drawn[joint].position)));
    }
  }
  EXPECT_LT(distances.quantile(0.99), 0.002);
}

TEST(Predictor, SpreadsTheEventsOfALeapInTimeOverUpdatesAndLosesNone) {
  const auto second = std::make_shared<state::ClipInfo>(state::ClipInfo{.duration = 1});
  const state::Timeline server;
  sdk::Predictor predictor(server, RoomTime());
  predictor.predict(
      {{.id = state::kFirstLocalPlay, .clip = {second}, .playhead = {.looped = true}}}, 0,
      RoomTime());
  std::vector<state::TrackEvent> events;
  std::ptrdiff_t loops = 0;
  for (int update = 0; update < 600; ++update) {
    predictor.advance(RoomTime(from_seconds(1000.5)), server, events);
    ASSERT_LE(events.size(), 3);
    loops += std::ranges::count(events, EventKind::kLooped, &state::TrackEvent::kind);
  }
  EXPECT_EQ(loops, 1000);
}

}  // namespace
}  // namespace posewire::test
