// The cost of one character's tick, at 30 ticks a second. Sampling clips is left out.
#include <benchmark/benchmark.h>

#include <cmath>
#include <numbers>

#include "server/content/formats/import.h"
#include "server/physics/scenery.h"
#include "tests/server/physics/stage.h"

namespace posewire::test {
namespace {

constexpr int kCycleTicks = 30;
constexpr int kFallTicks = 60;

struct Subject {
  RigPointer rig;
  double ground = 0;
};

Subject r15() {
  return {r15_rig(), -3};
}

Subject skeleton() {
  return {skeleton_rig(), 0};
}

// Swings every joint once a second.
void keep_moving(Stage& stage) {
  std::vector<anim::Pose> cycle(kCycleTicks, stage.animated);
  for (int tick = 0; tick < kCycleTicks; ++tick) {
    for (std::size_t joint = 0; joint < stage.animated.joint_count(); ++joint) {
      const double phase = 2 * std::numbers::pi * tick / kCycleTicks + static_cast<double>(joint);
      Trs transform = stage.animated.joint(joint);
      transform.rotation =
          glm::angleAxis(static_cast<float>(0.2 * std::sin(phase)), glm::vec3(1, 0, 0));
      if (joint > 2) cycle[tick].set_joint(joint, transform);
    }
  }
  stage.jumped = true;
  stage.animate = [&stage, cycle = std::move(cycle), tick = std::size_t{0}](double) mutable {
    stage.animated = cycle[tick++ % cycle.size()];
  };
}

void time_ticks(benchmark::State& state, Stage& stage) {
  while (state.KeepRunning()) stage.tick();
  state.counters["bodies"] = static_cast<double>(stage.articulation().moved_joints().count());
}

void following(benchmark::State& state, const Subject& subject, std::vector<std::string> joints) {
  Stage stage(subject.rig);
  keep_moving(stage);
  stage.drive({.joints = std::move(joints), .kinematic = false, .angular_strength = 3});
  stage.run(1);
  time_ticks(state, stage);
}

// The first two seconds of a fall, with the command that starts it.
void falling(benchmark::State& state, const Subject& subject) {
  while (state.KeepRunningBatch(kFallTicks)) {
    Stage stage(subject.rig);
    stage.environment.ground = subject.ground;
    stage.drive(ragdoll());
    for (int tick = 0; tick < kFallTicks; ++tick) stage.tick();
  }
  state.counters["bodies"] = static_cast<double>(subject.rig->joints().size());
}

// The same, shoved from the top of a flight of stairs that is a mesh.
void tumbling(benchmark::State& state, const Subject& subject) {
  physics::Scenery scenery;
  const auto mesh = formats::import_mesh_file("examples/levels/stairs.gltf");
  if (!mesh || !scenery.set("stairs", std::make_shared<const physics::Obstacle>(*mesh)))
    return state.SkipWithError("the stairs did not load");
  while (state.KeepRunningBatch(kFallTicks)) {
    Stage stage(subject.rig, 30, {{0, 2 - subject.ground, 0}});
    stage.environment = {.ground = 0, .scenery = &scenery};
    stage.drive(ragdoll());
    stage.impulse({.joint = "Chest", .linear = {0, 0, 150}});
    for (int tick = 0; tick < kFallTicks; ++tick) stage.tick();
  }
}

void asleep(benchmark::State& state, const Subject& subject) {
  Stage stage(subject.rig);
  stage.environment.ground = subject.ground;
  keep_moving(stage);
  stage.drive(ragdoll());
  if (!stage.run_until_asleep(20)) state.SkipWithError("the ragdoll did not sleep");
  time_ticks(state, stage);
}

BENCHMARK_CAPTURE(following, r15_arm, r15(), {"RightUpperArm", "RightLowerArm", "RightHand"});
BENCHMARK_CAPTURE(following, r15, r15(), {});
BENCHMARK_CAPTURE(following, skeleton, skeleton(), {});
BENCHMARK_CAPTURE(falling, r15, r15());
BENCHMARK_CAPTURE(falling, skeleton, skeleton());
BENCHMARK_CAPTURE(tumbling, skeleton, skeleton());
BENCHMARK_CAPTURE(asleep, r15, r15());
BENCHMARK_CAPTURE(asleep, skeleton, skeleton());

}  // namespace
}  // namespace posewire::test

BENCHMARK_MAIN();
