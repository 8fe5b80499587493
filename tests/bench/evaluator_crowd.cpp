#include "tests/bench/evaluator_crowd.h"

#include <fmt/core.h>

#include <random>

#include "server/content/formats/import.h"
#include "tests/support/files.h"
#include "tests/support/random_anim.h"

namespace posewire::bench {
namespace {

// Clips are bound to the first rig added.
void add_bundle(const anim::Bundle& bundle, Workload& workload) {
  if (workload.rig == nullptr) workload.rig = bundle.rigs.at(0).rig;
  for (const auto& [name, clip] : bundle.clips) {
    workload.clips.push_back(*anim::BoundClip::bind(*workload.rig, clip));
  }
}

Workload bvh_takes() {
  Workload workload{.name = "bvh"};
  for (const auto& file : *formats::list_asset_files(test::corpus_folder() / "bvh")) {
    // The others are the same takes, written out in other ways.
    if (file.stem().string().find('-') != std::string::npos) continue;
    add_bundle(formats::import_file(file, {.scale = 0.056444, .skip_frames = 1})->bundle, workload);
  }
  return workload;
}

Workload gltf_humanoid() {
  Workload workload{.name = "gltf"};
  const auto file = test::corpus_folder() / "gltf" / "AnimationLibrary_Godot_Standard.gltf";
  add_bundle(formats::import_file(file)->bundle, workload);
  return workload;
}

Workload generated(std::size_t joints) {
  std::mt19937 random(1);
  anim::Bundle bundle;
  bundle.rigs.push_back({"", std::make_shared<anim::Rig>(test::random_rig(random, {joints}))});
  const test::ClipOptions options{
      .duration = 2, .keyed_share = 1, .turn = 0.5F, .eases = false, .jumps = false, .loops = true};
  for (int count = 0; count < 20; ++count) {
    const anim::Clip clip = test::random_clip(random, *bundle.rigs[0].rig, options);
    bundle.clips.push_back({"", std::make_shared<anim::Clip>(clip)});
  }
  Workload workload{.name = fmt::format("generated{}", joints)};
  add_bundle(bundle, workload);
  return workload;
}

}  // namespace

std::vector<Workload> load_workloads() {
  if (test::has_corpus()) return {bvh_takes(), gltf_humanoid()};
  benchmark::AddCustomContext("corpus", "absent, so rigs and clips are generated");
  return {generated(31), generated(53)};
}

std::vector<Character> make_crowd(const Workload& workload, std::size_t size) {
  std::mt19937 random(1);
  std::vector<Character> crowd(size, {{{.weight = 0.2F}, {.weight = 0.3F}, {.weight = 0.5F}}});
  for (Character& character : crowd) {
    for (Playback& playback : character) {
      playback.clip = random() % workload.clips.size();
      playback.duration = static_cast<float>(workload.clips[playback.clip]->clip().duration);
      playback.time = test::random_between(random, 0, playback.duration);
    }
  }
  return crowd;
}

std::array<anim::Layer, 3> layers_of(const Workload& workload, const Character& character) {
  const auto layer = [&](const Playback& playback) {
    return anim::Layer{workload.clips[playback.clip].get(), playback.time, playback.weight};
  };
  return {layer(character[0]), layer(character[1]), layer(character[2])};
}

}  // namespace posewire::bench
