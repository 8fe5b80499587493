// Seeded properties of random command sequences.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "tests/support/finished_tick.h"
#include "tests/support/random_anim.h"
#include "tests/support/random_commands.h"
#include "tests/support/stage.h"

namespace posewire::test {
namespace {

constexpr unsigned kSeeds = 25;
constexpr int kSteps = 50;  // Of 0.1 s.

struct Script {
  Script(unsigned seed, bool jumps) {
    std::mt19937 random(seed);
    pack = *room::prepare(random_bundle(random, jumps));
    ties = seed % 2 == 0 ? Ties::kLatest : Ties::kMix;
    for (int step = 0; step < kSteps; ++step) {
      while (random() % 2 == 0) commands.emplace(step, random_command(random, "c", jumps));
    }
  }

  const anim::Rig& rig() const { return *pack->bundle.rigs[0].rig; }

  void begin(Stage& stage) const {
    ASSERT_TRUE(succeeds(stage.room().load(pack)));
    stage.apply(Despawn{});
    stage.apply(Spawn{.rig = "r", .ties = ties});
  }

  // Returns how many of the step's commands were accepted.
  int perform(Stage& stage, int step) const {
    stage.run_to(step / 10.0);
    const auto [first, last] = commands.equal_range(step);
    return static_cast<int>(std::count_if(first, last, [&](const auto& entry) {
      return static_cast<bool>(stage.attempt(entry.second));
    }));
  }

  std::shared_ptr<const room::AssetPack> pack;
  Ties ties;
  std::multimap<int, Command> commands;
};

std::vector<std::string> without_times(std::vector<std::string> events) {
  for (std::string& event : events) event.erase(0, event.find(' '));
  return events;
}

TEST(RandomCommands, GiveTheSamePosesAndEventsAtAnyTickRate) {
  int accepted = 0;
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    const Script script(seed, true);
    std::array stages{Stage(20), Stage(30), Stage(60)};
    for (Stage& stage : stages) script.begin(stage);
    for (int step = 0; step < kSteps; ++step) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", step " << step);
      const int count = script.perform(stages[0], step);
      const anim::Pose pose = stages[0].pose_at(step / 10.0);
      const auto events = without_times(stages[0].events_until(step / 10.0));
      for (Stage& other : std::span(stages).subspan(1)) {
        ASSERT_EQ(script.perform(other, step), count);
        ASSERT_LT(worst_distance(script.rig(), pose, other.pose_at(step / 10.0)), 1e-5);
        ASSERT_EQ(without_times(other.events_until(step / 10.0)), events);
      }
      accepted += count;
    }
  }
  EXPECT_GT(accepted, 500);
}

TEST(RandomCommands, StayWithinHalfAMillimetreOfTheReferenceEvaluator) {
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    const Script script(seed, true);
    Stage stage(30);
    script.begin(stage);
    anim::Pose reference = script.rig().rest_pose();
    std::vector<anim::Layer> layers;
    for (int step = 0; step < kSteps; ++step) {
      script.perform(stage, step);
      stage.pose_at(step / 10.0 + 0.05);
      const RoomTime time(from_seconds(step / 10.0 + 0.0321));
      const anim::Pose fast = test::clip_pose(stage.room(), "c", time);
      stage.character().timeline().layers_at(time, layers);
      anim::blend_reference(script.rig(), layers, script.ties, reference);
      ASSERT_LT(worst_distance(script.rig(), fast, reference), 0.0005)
          << "seed " << seed << ", step " << step;
    }
  }
}

// A jump does not shrink with the step across it, so halving the step that moves most finds one.
float largest_jump(Stage& stage, const anim::Rig& rig, double from, double to) {
  const auto moved = [&](double start, double end) {
    const anim::Pose earlier = stage.pose_at(start);
    return worst_distance(rig, earlier, stage.pose_at(end));
  };
  while (to - from > 1e-5) {
    const double middle = (from + to) / 2;
    (moved(from, middle) > moved(middle, to) ? to : from) = middle;
  }
  return moved(from, to);
}

TEST(RandomCommands, NeverMakeAJointJumpUnlessAskedTo) {
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    const Script script(seed, false);
    Stage stage(30);
    script.begin(stage);
    for (int step = 0; step < kSteps; ++step) {
      script.perform(stage, step);
      const double now = step / 10.0;
      for (const double from : {now - 0.1, now - 0.05, now - 2e-5}) {
        if (step == 0) continue;
        ASSERT_LT(largest_jump(stage, script.rig(), from, std::min(from + 0.05, now)), 0.003)
            << "seed " << seed << " after " << from;
      }
    }
  }
}

TEST(RandomCommands, TheSearchForJumpsFindsOne) {
  Stage stage(30);
  stage.apply(Play{.clip = "t/ramp", .fade = 0, .time = 0.93, .end_fade = 0});
  EXPECT_GT(largest_jump(stage, stage.character().rig(), 0.05, 0.1), 0.9);
}

}  // namespace
}  // namespace posewire::test
