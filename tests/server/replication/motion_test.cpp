// The motion tolerance: what a viewer in `joints` mode draws between ticks.
#include <gtest/gtest.h>

#include <random>

#include "common/assets/assets.h"
#include "common/protocol/in_between_codec.h"
#include "tests/support/corpus_crowds.h"
#include "tests/support/files.h"
#include "tests/support/random_anim.h"
#include "tests/support/require.h"
#include "tests/support/session.h"
#include "tests/support/stand_ins.h"

namespace posewire::test {
namespace {

using namespace std::chrono_literals;

struct Seen {
  double p99 = 0;
  double p999 = 0;
  double worst = 0;
  double bytes = 0;
};

// As the bots' crowd: each changes its clip every two seconds, and plays another over its arms.
Seen watch_changing_clips(const std::shared_ptr<const room::AssetPack>& pack, double speed,
                          double motion_tolerance) {
  constexpr int kCharacters = 23;
  Session session;
  require(session.room().load(pack));
  const std::string& rig = pack->bundle.name;
  const auto& clips = pack->bundle.clips;
  const auto joints = pack->bundle.rigs[0].rig->joints();
  for (int index = 0; index < kCharacters; ++index)
    session.apply(Spawn{std::to_string(index), rig});
  std::mt19937 random(1);
  session.world().before_tick = [&](room::Room& room) {
    for (int index = 0; index < kCharacters; ++index) {
      const std::string name = std::to_string(index);
      const std::string clip = rig + "/" + clips[random() % clips.size()].name;
      const Tick beat = (room.tick() + Tick{7} * index) % 60;
      if (beat == 0)
        session.apply(Play{.character = name,
                           .clip = clip,
                           .track = "base" + std::to_string(room.tick()),
                           .speed = speed,
                           .looped = true,
                           .group = "base"});
      if (beat == 9)
        session.apply(Play{.character = name,
                           .clip = clip,
                           .track = "layer",
                           .speed = speed,
                           .looped = true,
                           .priority = Priority::kAction2,
                           .mask = {joints[joints.size() / 10].name}});
      if (beat == 54) static_cast<void>(room.apply(Stop{name, "layer"}));
    }
  };
  Session::Viewer& viewer = session.join({.name = "v",
                                          .client = {.motion_tolerance = motion_tolerance},
                                          .link = link_with_rtt(0.1),
                                          .frame_jitter = 2ms});
  viewer.measured = false;
  session.run_to(6);
  viewer.measured = true;
  const std::uint64_t before = viewer.bytes();
  session.run_to(18);
  return {viewer.display.error().quantile(0.99), viewer.display.error().quantile(0.999),
          viewer.display.error().max(),
          static_cast<double>(viewer.bytes() - before) / (kCharacters * 12 * 30)};
}

void expect_a_centimetre(const std::shared_ptr<const room::AssetPack>& pack, double speed,
                         double most_growth) {
  const Seen without = watch_changing_clips(pack, speed, 0);
  const Seen with = watch_changing_clips(pack, speed, 0.01);
  EXPECT_GT(without.p99, 0.02);
  EXPECT_LE(with.p99, 0.01);
  EXPECT_LE(with.bytes, most_growth * without.bytes);
  for (const auto& [name, seen] : {std::pair("without", without), {"with", with}})
    testing::Test::RecordProperty(
        name, fmt::format("p99 {:.1f} mm, p99.9 {:.1f} mm, worst {:.1f} mm, {:.1f} B",
                          seen.p99 * 1e3, seen.p999 * 1e3, seen.worst * 1e3, seen.bytes));
}

TEST(Motion, ChangingClipsAndLayersStayWithinACentimetreForAFifthMoreBytes) {
  SKIP_WITHOUT_CORPUS();
  expect_a_centimetre(humanoid(), 1, 1.2);
}

// The stand-ins are smooth, so they stray only when played so fast that most ticks need keys.
TEST(Motion, ClipsAtEightTimesTheirSpeedStayWithinACentimetreForUnderTwiceTheBytes) {
  expect_a_centimetre(require(room::prepare(stand_in_humanoid())), 8, 1.8);
}

TEST(Motion, AViewerThatIsShortOfBudgetGetsFramesInstead) {
  std::vector<std::uint64_t> poses;
  for (const double motion_tolerance : {0.0, 0.002}) {
    Session session;
    require(session.room().load(require(room::prepare(stand_in_humanoid()))));
    for (int index = 0; index < 30; ++index) {
      session.apply(Spawn{std::to_string(index), "man"});
      session.apply(Play{.character = std::to_string(index),
                         .clip = "man/" + stand_in_humanoid().clips[0].name,
                         .speed = 3,
                         .looped = true});
    }
    const Session::Viewer& viewer = session.join(
        {.name = "v", .client = {.budget = 30'000, .motion_tolerance = motion_tolerance}});
    session.run_to(6);
    poses.push_back(viewer.client().stats().poses_received);
  }
  EXPECT_LT(poses[0], 30 * 150);
  EXPECT_GT(static_cast<double>(poses[1]), 0.98 * static_cast<double>(poses[0]));
}

TEST(Motion, AGreedyViewerGetsOnlySoManyKeysAndStillEveryFrame) {
  constexpr int kCharacters = 60;
  Session session;
  require(session.room().load(require(room::prepare(stand_in_humanoid()))));
  for (int index = 0; index < kCharacters; ++index) {
    session.apply(Spawn{std::to_string(index), "man"});
    session.apply(Play{.character = std::to_string(index),
                       .clip = "man/" + stand_in_humanoid().clips[0].name,
                       .speed = 8,
                       .time = 0.01 * index,
                       .looped = true});
  }
  const auto join = [&](const char* name, double motion_tolerance) -> Session::Viewer& {
    Session::Viewer& viewer = session.join(
        {.name = name,
         .client = {.tolerance = 1e-4, .budget = 4 << 20, .motion_tolerance = motion_tolerance}});
    viewer.measured = false;
    return viewer;
  };
  const Session::Viewer& off = join("off", 0);
  const Session::Viewer& greedy = join("greedy", 1e-9);
  session.run_to(2);
  const std::uint64_t lead = greedy.bytes() - off.bytes();
  session.run_to(3);
  const double a_tick = static_cast<double>(greedy.bytes() - off.bytes() - lead) / 30;
  EXPECT_GT(a_tick, 1000);
  EXPECT_LT(a_tick, 2500);
  EXPECT_EQ(greedy.client().stats().poses_received, off.client().stats().poses_received);
}

// The test rig, whose hand is a metre from its arm, playing a clip that is made here.
class OneClip : public testing::Test {
 protected:
  static anim::JointCurves turning(std::string joint, const std::vector<float>& times,
                                   const std::vector<float>& degrees,
                                   anim::Ease ease = anim::Ease::kLinear) {
    anim::QuatCurve curve{.times = times, .eases = std::vector(times.size(), ease)};
    for (const float angle : degrees)
      curve.values.push_back(glm::angleAxis(glm::radians(angle), glm::vec3(0, 0, 1)));
    return {.joint = std::move(joint), .rotation = std::move(curve)};
  }

  static anim::Clip spin() {
    return {.duration = 1,
            .looped = true,
            .joints = {turning("arm", {0, 0.25F, 0.5F, 0.75F, 1}, {0, 90, 180, 270, 360})}};
  }

  void play(anim::Clip clip, double speed = 1) {
    session.apply(Load{.name = "made",
                       .data = wire::encode(with_clip(test_bundle(), "ten", std::move(clip)))});
    session.apply(Spawn{.character = "c", .rig = "made"});
    session.apply(
        Play{.character = "c", .clip = "made/ten", .fade = 0, .speed = speed, .hold = true});
  }

  Session::Viewer& join(const std::string& name, double motion_tolerance,
                        sim::LinkSettings link = {}) {
    return session.join(
        {.name = name, .client = {.motion_tolerance = motion_tolerance}, .link = link});
  }

  // Of moments that fall all over the ticks.
  double worst_error(Session::Viewer& viewer, double from, double to) {
    double worst = 0;
    for (double time = from; time < to; time += 0.00237) {
      session.show(viewer, time);
      worst = std::max(worst, session.error_of(viewer));
    }
    return worst;
  }

  Session session;
};

TEST_F(OneClip, ASlashOf170DegreesIn60MillisecondsKeepsTheTolerance) {
  const anim::JointCurves slash =
      turning("arm", {1, 1.06F, 2, 2.06F, 3, 3.06F}, {0, 170, 170, 0, 0, 170});
  play({.duration = 4, .joints = {slash}});
  Session::Viewer& off = join("off", 0);
  Session::Viewer& usual = join("usual", 0.01);
  Session::Viewer& fine = join("fine", 0.003);
  EXPECT_GT(worst_error(off, 0.9, 1.2), 0.1);
  EXPECT_LE(worst_error(usual, 1.9, 2.2), 0.01);
  EXPECT_LE(worst_error(fine, 2.9, 3.2), 0.003);
}

class Spin : public OneClip, public testing::WithParamInterface<double> {};
// At 15 a tick is half a turn, and at 30 and 60 every tick has the same pose.
INSTANTIATE_TEST_SUITE_P(TurnsASecond, Spin, testing::Values(5, 15, 20, 30, 60, -20));

TEST_P(Spin, KeepsTheToleranceAndItsDirection) {
  play(spin(), GetParam());
  EXPECT_LE(worst_error(join("v", 0.01), 1, 1.5), 0.01);
}

TEST_F(OneClip, AStepIsSharpWhileTheOtherJointsKeepTheirCurve) {
  // One step is between two ticks, and one is on a tick.
  anim::Clip clip{.duration = 2,
                  .joints = {turning("body", {0, 2}, {0, 40}),
                             turning("arm", {0, 1.01F, 1.5F}, {0, 90, 20}, anim::Ease::kStep)}};
  clip.properties.push_back(
      {"hand", "glow", {{0, 1.21F}, {0, 1}, {anim::Ease::kStep, anim::Ease::kStep}}});
  play(clip);
  Session::Viewer& viewer = join("v", 0.01);
  for (const double time : {0.95, 0.985, 1.005, 1.0097, 1.0101, 1.02, 1.05, 1.2097, 1.2101, 1.45,
                            1.4997, 1.5001, 1.52}) {
    session.show(viewer, time);
    EXPECT_LE(session.error_of(viewer), 0.003) << time;
    EXPECT_EQ(viewer.client().find("c")->property_values().back(), time < 1.21 ? 0 : 1) << time;
  }
}

TEST_F(OneClip, ALoopWhoseEndsDifferIsCutAtItsEndAndNotAtTheNextTick) {
  play({.duration = 0.51, .looped = true, .joints = {turning("arm", {0, 0.51F}, {0, 90})}});
  Session::Viewer& viewer = join("v", 0.01);
  for (const double time : {1.01, 1.0195, 1.0205, 1.03, 1.04}) {
    session.show(viewer, time);
    EXPECT_LE(session.error_of(viewer), 0.01) << time;
  }
}

TEST_F(OneClip, WhatAJointCarriesKeepsTheToleranceAMetreFromIt) {
  play({.duration = 4, .joints = {turning("hand", {1, 1.11F}, {0, 100})}});
  session.apply(Spawn{.character = "sword", .rig = "t"});
  session.apply(
      Attach{.character = "sword", .parent = "c", .joint = "hand", .position = {0, -2, 0}});
  Session::Viewer& viewer = join("v", 0.01);
  for (double time = 0.9; time < 1.2; time += 0.00237) {
    session.show(viewer, time);
    EXPECT_LE(session.error_of(viewer, "sword"), 0.01) << time;
  }
}

TEST_F(OneClip, CalmMotionCostsNothingMore) {
  play(spin(), 0.25);
  const Session::Viewer& off = join("a", 0);
  const Session::Viewer& on = join("b", 0.01);
  session.run_to(1);
  const std::uint64_t lead = on.bytes() - off.bytes();
  session.run_to(4);
  EXPECT_EQ(on.bytes() - off.bytes(), lead);
}

TEST_F(OneClip, LossCostsOnlyTheStretchesAroundIt) {
  play(spin(), 20);
  Session::Viewer& viewer = join("v", 0.01, {.delay = 50ms, .jitter = 20ms, .loss = 0.05});
  viewer.peer->frame_jitter = 2ms;
  session.run_to(2);
  const std::uint64_t late_handshakes = viewer.client().stats().packets_rejected;
  session.run_to(20);
  EXPECT_LE(viewer.display.error().quantile(0.75), 0.01);
  EXPECT_EQ(viewer.client().stats().packets_rejected, late_handshakes);
}

TEST_F(OneClip, TheServerRewindsToWhatTheViewerDrew) {
  play(spin(), 20);
  for (const double motion_tolerance : {0.0, 0.01, 0.2}) {
    const std::string name = std::to_string(motion_tolerance);
    Session::Viewer& viewer = join(name, motion_tolerance);
    const double start = session.now() + 1;
    for (int step = 0; step < 20; ++step) {
      session.show(viewer, start + 0.0071 * step);
      const Character drawn = *viewer.client().find("c");
      Snapshot rewound;
      ASSERT_TRUE(succeeds(session.world().host().snapshot("c", {drawn.time(), name}, rewound)));
      EXPECT_LE(glm::distance(to_glm(rewound.joints[2].world.position),
                              to_glm(drawn.world_pose()[2].position)),
                0.003)
          << name;
    }
  }
}

TEST_F(OneClip, TheServerRewindsWithoutTheKeysThatAViewerWasNotSent) {
  // The quota has run out before the last of these.
  play(spin(), 20);
  constexpr int kCharacters = 400;
  for (int index = 0; index < kCharacters; ++index) {
    session.apply(Spawn{std::to_string(index), "made"});
    session.apply(Play{.character = std::to_string(index), .clip = "made/ten", .speed = 23});
  }
  Session::Viewer& viewer =
      session.join({.name = "v", .client = {.budget = 4 << 20, .motion_tolerance = 0.002}});
  viewer.measured = false;
  session.show(viewer, 2.01);
  int unkeyed = 0;
  for (const Character& drawn : viewer.client().characters()) {
    Snapshot rewound;
    ASSERT_TRUE(
        succeeds(session.world().host().snapshot(drawn.name(), {drawn.time(), "v"}, rewound)));
    EXPECT_LE(glm::distance(to_glm(rewound.joints[2].world.position),
                            to_glm(drawn.world_pose()[2].position)),
              0.01);
    unkeyed += session.error_of(viewer, drawn.name()) > 0.1 ? 1 : 0;
  }
  EXPECT_GT(unkeyed, 0);
  EXPECT_LT(unkeyed, kCharacters);
}

TEST(Motion, RandomRigsAndClipsKeepTheToleranceNearlyAlways) {
  sim::Histogram with;
  sim::Histogram without;
  for (unsigned seed = 0; seed < 24; ++seed) {
    std::mt19937 random(seed);
    const bool scale = seed % 3 == 0;
    auto rig = std::make_shared<const anim::Rig>(random_rig(random, {.joints = 1 + random() % 30,
                                                                     .pre_and_post = seed % 2 == 0,
                                                                     .scale = scale,
                                                                     .properties = true}));
    auto clip = std::make_shared<const anim::Clip>(
        random_clip(random, *rig, {.duration = 2, .scale = scale, .loops = true}));
    Session session;
    session.apply(
        Load{.name = "r", .data = wire::encode(anim::Bundle{"r", {{"", rig}}, {{"", clip}}})});
    session.apply(Spawn{.character = "c", .rig = "r"});
    session.apply(Play{.character = "c", .clip = "r", .speed = 0.7123});
    const auto& on = session.join({.name = "on", .frame_jitter = 2ms});
    const auto& off =
        session.join({.name = "off", .client = {.motion_tolerance = 0}, .frame_jitter = 2ms});
    session.run_to(4);
    with += on.display.error();
    without += off.display.error();
  }
  EXPECT_GT(without.quantile(0.99), 0.03);
  EXPECT_LE(with.quantile(0.99), 0.01);
}

TEST(InBetweenCodec, KeysComeBackAsTheyWereAndDamageIsRefused) {
  std::mt19937 random(3);
  const anim::Rig rig = random_rig(random, {.properties = true});
  for (int round = 0; round < 300; ++round) {
    playout::InBetweens keys;
    for (std::size_t number = 0; number < playout::Channel::count(rig);
         number += 1 + random() % 20) {
      const std::size_t width = playout::Channel::numbered(number, rig).width();
      for (auto slot = 1 + random() % 64; slot < 256 && keys.size() < playout::InBetween::kMost;
           slot += 1 + random() % 200) {
        playout::InBetween& key = keys.emplace_back(
            playout::InBetween{static_cast<std::uint16_t>(number), static_cast<std::uint8_t>(slot),
                               static_cast<playout::InBetween::Base>(random() % 3),
                               static_cast<std::int8_t>(static_cast<int>(random() % 121) - 60)});
        for (std::int32_t& steps : std::span(key.steps).first(width))
          steps = static_cast<std::int32_t>(random()) >> (2 + random() % 30);
      }
    }
    Bytes bytes;
    wire::encode_in_betweens(keys, rig, bytes);
    playout::InBetweens decoded;
    ASSERT_TRUE(wire::decode_in_betweens(bytes, rig, decoded));
    ASSERT_EQ(decoded, keys);
    bytes.push_back(0);
    EXPECT_FALSE(wire::decode_in_betweens(bytes, rig, decoded));
    EXPECT_FALSE(wire::decode_in_betweens(ByteView(bytes).first(bytes.size() - 2), rig, decoded));
    EXPECT_EQ(decoded, keys);
  }
}

TEST(InBetweenCodec, ReadsTheExampleOfItsSpecification) {
  std::mt19937 random(1);
  playout::InBetweens keys;
  ASSERT_TRUE(wire::decode_in_betweens(Bytes{0x4E, 0xEC, 0xD8, 0x8B, 0xFC, 0x98},
                                       random_rig(random), keys));
  EXPECT_EQ(keys, (playout::InBetweens{{2, 112, playout::InBetween::kLine, 10, {3, -1, 0}},
                                       {2, 255, playout::InBetween::kFrom, 10, {}}}));
}

}  // namespace
}  // namespace posewire::test
