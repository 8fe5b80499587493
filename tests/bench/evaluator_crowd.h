// The work that every evaluator is given: a crowd in which each character blends three clips.
#pragma once

#include <benchmark/benchmark.h>

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "common/anim/eval/blend.h"

namespace posewire::bench {

struct Workload {
  std::string name;
  std::shared_ptr<const anim::Rig> rig;
  std::vector<std::shared_ptr<const anim::BoundClip>> clips;
};

// The BVH takes and the glTF humanoid; without the corpus, generated rigs of the same sizes.
std::vector<Workload> load_workloads();

// Where an evaluator stops. Each character keeps that result, and only scratch space is shared.
enum class Output : std::uint8_t { kLocal, kModel };

struct Playback {
  std::size_t clip = 0;
  float time = 0;
  float duration = 0;
  float weight = 0;
};

using Character = std::array<Playback, 3>;

// With clips and phases chosen at random, the same on every call.
std::vector<Character> make_crowd(const Workload& workload, std::size_t size);

std::array<anim::Layer, 3> layers_of(const Workload& workload, const Character& character);

// Times whole ticks at 30 Hz, calling `evaluate(index, character)` for each character in turn.
template <typename Evaluate>
void run_ticks(benchmark::State& state, std::vector<Character>& crowd, Evaluate evaluate) {
  const auto tick = [&] {
    for (std::size_t index = 0; index < crowd.size(); ++index) {
      for (Playback& playback : crowd[index]) {
        playback.time += 1.0F / 30;
        if (playback.time > playback.duration) playback.time = 0;
      }
      evaluate(index, crowd[index]);
    }
    benchmark::ClobberMemory();
  };
  tick();  // An evaluator with a cache gets to fill it first.
  while (state.KeepRunning()) tick();
  state.counters["per_character"] = benchmark::Counter(
      static_cast<double>(crowd.size()),
      benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert);
}

using Runner = void (*)(benchmark::State&, const Workload&, Output);

// Null if ozz-animation was not found when this was built.
Runner ozz_runner();

// What a client spends on streamed characters instead of evaluating them.
void run_sdk(benchmark::State& state);

}  // namespace posewire::bench
