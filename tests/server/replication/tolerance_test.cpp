// The tolerance holds end to end: at a sent tick, at each joint and 10 cm along each of its axes.
#include <gtest/gtest.h>

#include "common/assets/assets.h"
#include "tests/support/corpus_crowds.h"
#include "tests/support/files.h"
#include "tests/support/random_anim.h"
#include "tests/support/session.h"

namespace posewire::test {
namespace {

double worst_point(std::span<const WorldTransform> drawn, std::span<const WorldTransform> truth) {
  double worst = sim::worst_distance(drawn, truth);
  for (std::size_t joint = 0; joint < drawn.size(); ++joint) {
    for (const glm::vec3 axis :
         {glm::vec3(0.1F, 0, 0), glm::vec3(0, 0.1F, 0), glm::vec3(0, 0, 0.1F)}) {
      const auto point = [&](const WorldTransform& at) {
        return to_glm(at.position) + glm::dvec3(to_glm(at.rotation) * axis);
      };
      worst = std::max(worst, glm::distance(point(drawn[joint]), point(truth[joint])));
    }
  }
  return worst;
}

// The worst error of any character at any tick of a stretch, over the tolerance.
double worst_share_of_tolerance(Session& session, ClientOptions options, double seconds) {
  const double tolerance = options.tolerance;
  options.budget = 4 << 20;
  Session::Viewer& viewer =
      session.join({.name = "v", .client = std::move(options), .link = link_with_rtt(0.1)});
  viewer.measured = false;
  sim::TruePose truth;
  double worst = 0;
  for (int tick = 30; tick < 30 + seconds * 30; ++tick) {
    session.show(viewer, tick / 30.0);
    EXPECT_EQ(viewer.client().characters().size(), session.room().characters().size());
    for (const Character& drawn : viewer.client().characters()) {
      worst = std::max(
          worst, worst_point(drawn.world_pose(), truth.at(session.room().state(),
                                                          *session.room().state_of(drawn.name()),
                                                          TickRate(30).time_of(tick))));
    }
  }
  return worst / tolerance;
}

void circle_far_from_the_origin(Session& session) {
  session.world().before_tick = [](room::Room& room) {
    const double angle = to_seconds(room.time());
    const Quat heading = to_plain(glm::angleAxis(static_cast<float>(angle), glm::vec3(0, 1, 0)));
    for (const auto& character : room.characters()) {
      EXPECT_TRUE(succeeds(room.apply(
          Move{character->name(), Position{1e5 + std::sin(angle), 0, std::cos(angle)}, heading})));
    }
  };
}

TEST(Tolerance, HoldsForRandomRigsAndPoses) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    const bool scale = seed % 3 == 0;
    auto rig = std::make_shared<const anim::Rig>(random_rig(random, {.joints = 1 + random() % 40,
                                                                     .pre_and_post = seed % 2 == 0,
                                                                     .scale = scale,
                                                                     .properties = true}));
    auto clip =
        std::make_shared<const anim::Clip>(random_clip(random, *rig, {.turn = 3, .scale = scale}));
    Session session;
    session.apply(
        Load{.name = "r", .data = wire::encode(anim::Bundle{"r", {{"", rig}}, {{"", clip}}})});
    session.apply(Spawn{.character = "c", .rig = "r"});
    session.apply(Play{.character = "c", .clip = "r", .speed = 0.7123, .looped = true});
    session.apply(SetPose{.character = "c",
                          .joints = {{"j0", std::nullopt, to_plain(random_rotation(random))}},
                          .weight = 0.5});
    circle_far_from_the_origin(session);
    const ClientOptions options{.mode = seed % 4 == 1 ? Mode::kHybrid : Mode::kJoints,
                                .tolerance = seed < 6 ? 0.001 : 0.01};
    EXPECT_LE(worst_share_of_tolerance(session, options, 1.5), 1) << "seed " << seed;
  }
}

TEST(Tolerance, HoldsForARigThatTakesSeveralPacketsAndSurvivesLossAndATightBudget) {
  std::mt19937 random(7);
  auto rig = std::make_shared<const anim::Rig>(random_rig(random, {.joints = 1024}));
  auto clip = std::make_shared<const anim::Clip>(
      random_clip(random, *rig, {.duration = 2, .eases = false, .jumps = false}));
  Session session;
  session.apply(
      Load{.name = "r", .data = wire::encode(anim::Bundle{"r", {{"", rig}}, {{"", clip}}})});
  session.apply(Spawn{.character = "c", .rig = "r"});
  session.apply(Play{.character = "c", .clip = "r", .hold = true});
  Session::Viewer& poor = session.join({.name = "poor",
                                        .client = {.budget = 30'000},
                                        .link = {.delay = from_seconds(0.05), .loss = 0.1}});
  poor.measured = false;
  EXPECT_LE(worst_share_of_tolerance(session, {}, 0.5), 1);
  session.run_to(8);
  EXPECT_LE(session.error_of(poor), 0.001);
}

class CorpusTolerance : public testing::TestWithParam<double> {};
INSTANTIATE_TEST_SUITE_P(Metres, CorpusTolerance, testing::Values(0.001, 0.01));

TEST_P(CorpusTolerance, HoldsOnMotionCapture) {
  SKIP_WITHOUT_CORPUS();
  Session session;
  for (const auto& take : capture_takes()) {
    const std::string& name = take->bundle.name;
    ASSERT_TRUE(succeeds(session.room().load(take)));
    session.apply(Spawn{.character = name, .rig = name});
    session.apply(Play{.character = name, .clip = name, .looped = true});
  }
  ASSERT_EQ(session.room().characters().size(), 19);
  EXPECT_LE(worst_share_of_tolerance(session, {.tolerance = GetParam()}, 4), 1);
}

TEST_P(CorpusTolerance, HoldsOnEveryClipOfTheHumanoid) {
  SKIP_WITHOUT_CORPUS();
  Session session;
  ASSERT_TRUE(succeeds(session.room().load(humanoid())));
  for (const anim::Bundle::NamedClip& clip : humanoid()->bundle.clips) {
    session.apply(Spawn{.character = clip.name, .rig = "man"});
    session.apply(Play{.character = clip.name, .clip = "man/" + clip.name, .looped = true});
  }
  circle_far_from_the_origin(session);
  EXPECT_LE(worst_share_of_tolerance(session, {.tolerance = GetParam()}, 1), 1);
}

}  // namespace
}  // namespace posewire::test
