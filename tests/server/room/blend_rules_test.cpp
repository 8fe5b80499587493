// Parameters and blends, with numbers worked out by hand.
#include <algorithm>
#include <cmath>

#include "common/anim/eval/model_pose.h"
#include "server/content/formats/import.h"
#include "tests/server/room/graph_stage.h"
#include "tests/support/files.h"

namespace posewire::test {
namespace {

using testing::ElementsAre;
using Parameter = GraphStage;
using Blend = GraphStage;

TEST_F(Parameter, IsZeroUntilSetAndThenSteps) {
  play("g/Line");
  EXPECT_NEAR(x_at(0.45), 10, 1e-4);
  set("speed", 1);
  pose_at(0.5);
  EXPECT_NEAR(x_at(0.49), 10, 1e-4);
  EXPECT_NEAR(x_at(0.5), 20, 1e-4);
  const room::CharacterState& past = *room().state_of("c");
  EXPECT_NE(room().state().sample_at(past, 9).jumps, room().state().sample_at(past, 10).jumps);
}

TEST_F(Parameter, SetInConsecutiveTicksMovesInAStraightLineWithNoCut) {
  play("g/Line");
  set("speed", 0.2);
  run_to(0.05);
  set("speed", 0.9);
  set("speed", 0.6);  // The last in a tick counts.
  pose_at(0.05);
  EXPECT_NEAR(x_at(0.0125), 13, 1e-4);
  const room::CharacterState& past = *room().state_of("c");
  EXPECT_EQ(room().state().sample_at(past, 0).jumps, room().state().sample_at(past, 1).jumps);
}

TEST_F(Parameter, RampsOverItsFadeFromWhereItIs) {
  play("g/Line");
  set("speed", 1, 1);
  run_to(0.5);
  set("speed", 0, 0.25);
  EXPECT_NEAR(x_at(0.5), 15, 1e-4);
  EXPECT_NEAR(x_at(0.6), 13, 1e-4);
}

TEST_F(Parameter, IsRefusedWholeIfMisspeltOrPastTheLimit) {
  EXPECT_TRUE(fails_with(attempt(SetParameters{"", {{"aaa", 1}, {"sped", 1}}}),
                         "unknown parameter 'sped'; did you mean 'speed'?"));
  EXPECT_TRUE(character().timeline().parameters().all().empty());
  for (int index = 0; index < 128; ++index) set("speed" + std::to_string(index), 1);
  EXPECT_TRUE(fails_with(attempt(SetParameters{"", {{"speed", 1}}}), "limit of 128 parameters"));
}

TEST_F(Parameter, OfAnOwnerMustBeOneThatASetReads) {
  apply(Spawn{.character = "mine", .rig = "t", .owner = "ann"});
  const room::Sender ann{Role::kOwner, "ann"};
  EXPECT_TRUE(succeeds(attempt(SetParameters{"mine", {{"tired", 1}}}, ann)));
  EXPECT_TRUE(fails_with(attempt(SetParameters{"mine", {{"mana", 1}}}, ann), "unknown parameter"));
}

TEST_F(Blend, MixesNeighboursOrATrianglesCorners) {
  play("g/Line");
  set("speed", 2.5);
  EXPECT_NEAR(x_at(0), 35, 1e-4);
  play("g/Plane");
  apply(SetParameters{"", {{"x", 0.25}, {"y", 0.5}}});
  EXPECT_NEAR(x_at(0.1), 2.5 + 5 + 20, 1e-4);
}

TEST_F(Blend, IsOneLayerThatTakesItsTracksShare) {
  apply(Play{.clip = "t/forty", .fade = 0, .priority = Priority::kIdle});
  apply(Play{.clip = "g/Line", .fade = 0, .weight = 0.5F, .mask = {"arm"}});
  set("speed", 0.5);
  EXPECT_NEAR(x_at(0, 0), 40, 1e-4);
  EXPECT_NEAR(x_at(0, 1), 0.5 * 15 + 0.5 * 40, 1e-4);
}

TEST_F(Blend, CountsTheRestPoseForASampleThatDoesNotKeyAChannel) {
  load_set(
      R"("blends": {"B": {"parameters": ["p"], "samples": [{"clip": "ten", "at": 0}, {"clip": "arm", "at": 1}]}})");
  apply(Play{.clip = "t/forty", .fade = 0, .priority = Priority::kIdle});
  play("s/B");
  set("p", 0.75);
  EXPECT_NEAR(x_at(0, 0), 2.5, 1e-4);
  EXPECT_NEAR(x_at(0, 1), 77.5, 1e-4);
  set("p", 1);
  EXPECT_NEAR(x_at(0.1, 0), 0, 1e-4);
}

TEST_F(Blend, ThatIsAdditiveAddsItsDifferenceFromTheSampleAtTheOrigin) {
  play("t/forty");
  apply(Play{.clip = "g/Plane", .fade = 0, .weight = 0.5F, .additive = true});
  set("x", 0.6);
  EXPECT_NEAR(x_at(0), 40 + 0.5 * (16 - 10), 1e-4);
}

TEST_F(Blend, SharesOnePhaseOverTheWeightedMeanOfItsLengths) {
  play("g/Gait");
  set("speed", 0.25);  // A cycle of 1.25 s.
  EXPECT_NEAR(tracks_at(0.5)[0].time, 0.4, 1e-9);
  EXPECT_NEAR(x_at(0.5), 0.75 * 0.4 + 0.25 * 0.8, 1e-5);
  EXPECT_THAT(events_with("looped", 2.6), ElementsAre("1.25 looped g/Gait", "2.50 looped g/Gait"));
}

TEST_F(Blend, IntegratesItsPhaseOverAChangingParameter) {
  play("g/Gait");
  set("speed", 1, 1);  // The cycle is 1 + t, so the phase is ln(1 + t).
  EXPECT_NEAR(tracks_at(1.2)[0].time, std::log(2) + 0.1, 2e-4);
}

TEST_F(Blend, WithSyncMarkersPassesThemInEverySampleAtOnce) {
  play("g/Steps");
  set("speed", 0.5);
  // From left to right takes the mean of 0.5 and 0.4 s, and back again the mean of 0.5 and 1.6.
  EXPECT_NEAR(x_at(0), (0.1 + 0.6) / 2, 1e-5);
  EXPECT_NEAR(x_at(0.45), (0.6 + 1) / 2, 1e-5);
  EXPECT_THAT(events_with("marker", 2),
              ElementsAre("0.00 marker g/Steps left", "0.45 marker g/Steps right",
                          "1.50 marker g/Steps left", "1.95 marker g/Steps right"));
}

TEST_F(Blend, FiresOnlyItsHeaviestSamplesMarkers) {
  play("g/Gait");
  set("speed", 0.6);  // A cycle of 1.6 s, in which Long's markers are at 0.48 and 0.8.
  EXPECT_THAT(events_with("marker", 1.5),
              ElementsAre("0.50 marker g/Gait left", "0.80 marker g/Gait right"));
}

TEST_F(Blend, FiresEachMarkerOnceACycleHoweverOftenTheHeaviestChanges) {
  for (const char* blend : {"g/Gait", "g/Steps"}) play(blend);
  for (int tick = 0; tick < 1200; ++tick) {
    run_to(tick / 20.0);
    set("speed", 0.5 + 0.4 * std::sin(tick * tick * 0.01));
  }
  std::map<std::string, std::string> heard;
  for (const std::string& event : events_until(60)) {
    const char letter = event.ends_with("left") ? 'l' : event.ends_with("right") ? 'r' : '\0';
    if (letter != '\0') heard[event.substr(event.find("g/"), 6)] += letter;
    if (event.ends_with("looped g/Gait")) heard["g/Gait"] += ' ';
  }
  EXPECT_THAT(heard["g/Gait"], testing::MatchesRegex("(lr ){30,}l?r?"));
  EXPECT_THAT(heard["g/Step"], testing::MatchesRegex("(lr){30,}l?"));
}

TEST_F(Blend, ThatDoesNotLoopEndsAfterOneCycle) {
  load_set(R"("blends": {"B": {"parameters": ["p"], "looped": false,
                               "samples": [{"clip": "ramp", "at": 0}, {"clip": "long", "at": 1, "speed": 4}]}})");
  play("s/B");
  set("p", 0.5);
  EXPECT_THAT(events_until(2),
              ElementsAre("0.00 played s/B", "0.75 stopped s/B", "0.85 ended s/B"));
}

TEST_F(Blend, MixesRootMotionAndPlacesSamplesByIt) {
  const anim::Bundle source = with_clip(with_clip(test_bundle(), "ramp", slide(0, 1, 1, {"body"})),
                                        "long", slide(0, 6, 2, {"body"}));
  load_set(
      R"("blends": {"B": {"parameters": ["p"], "samples": [{"clip": "ramp"}, {"clip": "long"}]}})",
      source);
  apply(Play{.clip = "s/B", .fade = 0, .root_motion = true});
  set("p", 1.5);  // The clips go at 1 and 3 m/s.
  EXPECT_NEAR(x_at(3), 0, 1e-4);
  const auto at = [](double seconds) { return RoomTime(from_seconds(seconds)); };
  EXPECT_NEAR(character().timeline().root_motion(at(2.2), at(3), Ties::kLatest).travel.x, 1.5 * 0.8,
              1e-4);
}

TEST_F(Blend, CrossFadesToItsNewDefinitionAtTheSamePhase) {
  const auto define = [this](int far) {
    load_set(
        R"("blends": {"B": {"parameters": ["p"], "samples": [{"clip": "ten", "at": 0}, {"clip": "twenty", "at": )" +
        std::to_string(far) + "}]}}");
  };
  define(1);
  play("s/B");
  set("p", 1);
  run_to(0.5);
  define(2);
  EXPECT_NEAR(x_at(0.6), 17.5, 1e-4);
  EXPECT_NEAR(x_at(0.8), 15, 1e-4);
  EXPECT_NEAR(tracks_at(0.8)[0].time, 0.8, 1e-9);
}

// How a character whose parameter is its ground speed plants its feet.
struct Footing {
  std::filesystem::path file;
  std::string walk;
  std::string run;
  std::vector<std::string> feet;
};

// The median speed over the ground of a foot, over the fifth of the time in which it is lowest.
double median_slide(const std::shared_ptr<const room::AssetPack>& pack, const Footing& footing,
                    double speed) {
  Stage stage(120);
  require(stage.room().load(pack));
  stage.apply(Despawn{});
  stage.apply(Spawn{.rig = "s"});
  stage.apply(Play{.clip = "s/Move", .fade = 0});
  stage.apply(SetParameters{"", {{"speed", speed}}});
  const anim::Rig& rig = stage.character().rig();
  std::vector<anim::ModelJoint> joints(rig.joints().size());
  std::map<std::string, glm::vec3> last;
  std::vector<std::pair<float, double>> moments;
  for (int tick = 0; tick < 480; ++tick) {
    anim::local_to_model(rig, stage.pose_at(tick / 120.0), joints);
    for (const std::string& foot : footing.feet) {
      const glm::vec3 at = joints[rig.find_joint(foot).value()].position;
      const glm::vec3 velocity = (at - std::exchange(last[foot], at)) * 120.0F;
      if (tick > 0) moments.emplace_back(at.y, std::hypot(velocity.x, velocity.z + speed));
    }
  }
  std::ranges::sort(moments);
  moments.resize(moments.size() / 5);
  std::ranges::sort(moments, {}, &std::pair<float, double>::second);
  return moments[moments.size() / 2].second;
}

void expect_planted_feet(const Footing& footing) {
  const anim::Bundle set =
      require(import_set("s", require(formats::import_file(footing.file)).bundle,
                         R"("blends": {"Move": {"parameters": ["speed"], "samples": [{"clip": ")" +
                             footing.walk + R"("}, {"clip": ")" + footing.run + R"("}]}})"));
  const auto& samples = std::get<anim::Blend>(set.graphs[0].graph).samples;
  const auto pack = require(room::prepare(set));
  const double alone = std::max(median_slide(pack, footing, samples[0].at.x),
                                median_slide(pack, footing, samples[1].at.x));
  for (const double share : {0.25, 0.5, 0.75}) {
    const double between =
        median_slide(pack, footing, std::lerp(samples[0].at.x, samples[1].at.x, share));
    testing::Test::RecordProperty(footing.run + std::to_string(share),
                                  std::to_string(between) + " for " + std::to_string(alone));
    EXPECT_LT(between, alone + 0.05) << footing.run << " at " << share;
  }
}

TEST(Feet, OfTheSampleHeroStayPlantedBetweenWalkAndRun) {
  expect_planted_feet({"examples/assets/hero.mc3.xml", "Walk", "Run", {"LeftFoot", "RightFoot"}});
}

TEST(Feet, OfARealCharacterStayPlantedBetweenWalkAndRun) {
  SKIP_WITHOUT_CORPUS();
  for (const char* run : {"Running_A", "Running_B"})
    expect_planted_feet(
        {corpus_folder() / "humanoids/Rogue.glb", "Walking_A", run, {"toes.l", "toes.r"}});
}

TEST_F(Parameter, PlayedOnceFiresAMarkerOnceHoweverFarApartItsSamplesHaveIt) {
  load_set(R"("clips": {"Early": {"clip": "ramp", "markers": [{"name": "hit", "time": 0.2}]},
                        "Late": {"clip": "ramp", "markers": [{"name": "hit", "time": 0.8}]}},
    "blends": {"B": {"parameters": ["s"], "samples": [{"clip": "Early", "at": 0}, {"clip": "Late", "at": 1}]}})");
  for (const int from : {0, 1}) {
    const double start = 2.0 * from;
    run_to(start);
    set("s", from);
    apply(Play{.clip = "s/B", .looped = false});
    run_to(start + 0.6);
    set("s", 1 - from);
    EXPECT_THAT(events_until(start + 1.5), testing::Contains(testing::HasSubstr("hit")).Times(1))
        << from;
  }
}

}  // namespace
}  // namespace posewire::test
