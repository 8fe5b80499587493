// Three blended clips per character: the SIMD evaluator beside the glm reference and ozz-animation.
// Names read CLIPS/OUTPUT/EVALUATOR/CHARACTERS; `per_character` is CPU time.
#include <fmt/core.h>

#include "common/anim/eval/model_pose.h"
#include "common/assets/assets.h"
#include "tests/bench/evaluator_crowd.h"

namespace posewire::bench {
namespace {

void plain_local_to_model(const anim::Rig& rig, const anim::Pose& pose,
                          std::span<anim::ModelJoint> out) {
  for (std::size_t index = 0; index < out.size(); ++index) {
    const anim::Joint& joint = rig.joints()[index];
    out[index] = child_of(
        joint.parent < 0 ? anim::ModelJoint() : out[static_cast<std::size_t>(joint.parent)],
        local_transform(joint, pose.joint(index)));
  }
}

template <auto kBlend, auto kLocalToModel>
void run_posewire(benchmark::State& state, const Workload& workload, Output output) {
  const anim::Rig& rig = *workload.rig;
  const std::size_t joints = rig.joints().size();
  std::vector<Character> crowd = make_crowd(workload, static_cast<std::size_t>(state.range(0)));
  const bool local = output == Output::kLocal;
  std::vector<anim::Pose> poses(local ? crowd.size() : 1, rig.rest_pose());
  std::vector<anim::ModelJoint> models(local ? 0 : crowd.size() * joints);
  run_ticks(state, crowd, [&](std::size_t index, const Character& character) {
    anim::Pose& pose = poses[local ? index : 0];
    kBlend(rig, layers_of(workload, character), Ties::kLatest, pose);
    if (!local) kLocalToModel(rig, pose, std::span(models).subspan(index * joints, joints));
  });
}

// Counters are per second of clip.
void run_bake(benchmark::State& state, const Workload& workload) {
  std::vector<std::shared_ptr<const anim::Clip>> clips;
  double seconds = 0;
  std::size_t baked_bytes = 0;
  std::size_t wire_bytes = 0;
  for (const auto& bound : workload.clips) {
    clips.emplace_back(bound, &bound->clip());
    seconds += bound->clip().duration;
    baked_bytes += bound->baked_bytes();
    wire_bytes += wire::encode(bound->clip()).size();
  }
  while (state.KeepRunning()) {
    for (const auto& clip : clips) {
      benchmark::DoNotOptimize(anim::BoundClip::bind(*workload.rig, clip));
    }
  }
  state.counters["time"] = benchmark::Counter(
      seconds, benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert);
  state.counters["baked_bytes"] = static_cast<double>(baked_bytes) / seconds;
  state.counters["wire_bytes"] = static_cast<double>(wire_bytes) / seconds;
}

void register_all(const Workload& workload) {
  benchmark::AddCustomContext(
      workload.name,
      fmt::format("{} joints, {} clips", workload.rig->joints().size(), workload.clips.size()));
  const std::array<std::pair<const char*, Runner>, 3> runners{
      {{"simd", run_posewire<anim::blend, anim::local_to_model>},
       {"ozz", ozz_runner()},
       {"reference", run_posewire<anim::blend_reference, plain_local_to_model>}}};
  for (const Output output : {Output::kLocal, Output::kModel}) {
    for (const int characters : {1, 100, 1000, 10'000}) {
      for (const auto& [evaluator, runner] : runners) {
        if (runner == nullptr) continue;
        const std::string name = fmt::format(
            "{}/{}/{}", workload.name, output == Output::kLocal ? "blend" : "model", evaluator);
        benchmark::RegisterBenchmark(name.c_str(), runner, workload, output)
            ->Arg(characters)
            ->Unit(benchmark::kMicrosecond);
      }
    }
  }
  benchmark::RegisterBenchmark((workload.name + "/bake").c_str(), run_bake, workload)
      ->Unit(benchmark::kMicrosecond);
}

}  // namespace
}  // namespace posewire::bench

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): a bad corpus should abort
  using namespace posewire::bench;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  if (ozz_runner() == nullptr) benchmark::AddCustomContext("ozz-animation", "not installed");
  for (const Workload& workload : load_workloads()) register_all(workload);
  benchmark::RegisterBenchmark("sdk", run_sdk)->Arg(100)->Arg(1000)->Unit(benchmark::kMicrosecond);
  benchmark::RunSpecifiedBenchmarks();
}
