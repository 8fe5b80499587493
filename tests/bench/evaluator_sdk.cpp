// A real client's whole frame at 60 Hz: decrypting and decoding what has arrived, moving its clock
// on, and interpolating every character's local pose. The server's work is not timed.
#include "tests/bench/evaluator_crowd.h"
#include "tests/support/require.h"
#include "tests/support/walkers.h"
#include "tools/simulate/world.h"

namespace posewire::bench {

void run_sdk(benchmark::State& state) {
  const auto characters = static_cast<std::size_t>(state.range(0));
  constexpr std::uint32_t kAmpleBudget = 32 << 20;
  sim::World world({.room = {.max_viewer_budget = kAmpleBudget}});
  test::Walkers walkers(world.room(), test::Walkers::usual_pack());
  walkers.add(characters, {}, 100);
  world.before_tick = [&](room::Room& room) {
    for (const Command& move : walkers.moves_at(room.time())) test::require(room.apply(move));
  };
  sim::World::Peer& peer =
      *test::require(world.join({.name = "viewer",
                                 .client = {.budget = kAmpleBudget},
                                 .link = {.delay = std::chrono::milliseconds(50)}}));
  world.run_for(std::chrono::seconds(3));
  peer.frames_per_second = 0;

  const std::uint64_t frames_before = peer.client->stats().poses_received;
  for ([[maybe_unused]] auto iteration : state) {
    for (int frame = 0; frame < 2; ++frame) {
      state.PauseTiming();
      world.run_for(TickRate(60).interval());
      state.ResumeTiming();
      world.update(peer);
      for (const posewire::Character& character : peer.client->characters())
        benchmark::DoNotOptimize(character.local_pose().data());
    }
  }
  state.counters["per_character"] = benchmark::Counter(
      2.0 * static_cast<double>(peer.client->characters().size()),
      benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert);
  state.counters["poses_per_tick"] =
      benchmark::Counter(static_cast<double>(peer.client->stats().poses_received - frames_before),
                         benchmark::Counter::kAvgIterations);
}

}  // namespace posewire::bench
