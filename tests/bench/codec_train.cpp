// Trains the built-in entropy tables. Given 1 it prints common/codec/v1/trained_tables.inc, and
// given 2 common/codec/v2/trained_frequencies.inc.
#include <fmt/core.h>

#include <cstdio>
#include <exception>
#include <random>
#include <vector>

#include "common/codec/v1/frame_writer.h"
#include "common/codec/v2/chain_model.h"
#include "common/codec/v2/frequencies.h"
#include "tests/common/codec/takes.h"

namespace posewire::test {
namespace {

using Counts = std::vector<codec::Tables::Counts>;

struct CountingSink {
  Counts& counts;
  std::uint64_t weight;

  void put(std::size_t context, std::size_t symbol, std::uint64_t, unsigned) {
    counts[context][symbol] += weight;
  }
  static void put(std::uint64_t, unsigned) {}
  static bool full() { return false; }
};

// At every tick mostly, and at the rates of the further tiers too.
void count_chains(const codec::Lattice& lattice, std::span<const codec::Frame> frames,
                  std::uint64_t weight, Counts& counts) {
  for (std::size_t tick = 2; tick < frames.size(); ++tick) {
    for (const std::size_t interval : {1, 3, 15}) {
      const codec::Baselines chain = chain_before(frames, tick, interval);
      if (tick % interval != 0 || chain.size() < 2 || frames[tick] == *chain.frames[0]) continue;
      const CountingSink sink{counts, weight * (interval == 1 ? 2 : 1)};
      codec::FrameWriter(lattice.channels(), frames[tick], *chain.frames[0], sink,
                         codec::ChainModel(chain))
          .write(0);
    }
  }
}

// Counts the take at the usual tolerances and round trips, and now and then with no baseline.
void count(const Take& take, Stream stream, std::uint64_t weight, bool chains, Counts& counts) {
  struct Share {
    double tolerance;
    std::uint64_t weight;
  };
  for (const Share share : {Share{0.001, 8}, Share{0.01, 8}, Share{0.05, 1}, Share{0.0002, 1}}) {
    const codec::Lattice lattice(take.rig, codec::level_for(share.tolerance));
    const std::vector<codec::Frame> frames = frames_of(lattice, take, stream);
    if (chains) {
      count_chains(lattice, frames, weight * share.weight, counts);
      continue;
    }
    const auto add = [&](std::size_t tick, const codec::Frame& baseline, std::uint64_t times) {
      if (frames[tick] == baseline) return;
      const CountingSink sink{counts, weight * share.weight * times};
      codec::FrameWriter(lattice.channels(), frames[tick], baseline, sink).write(0);
    };
    for (std::size_t tick = 2 * kBaselineAge; tick < frames.size(); ++tick) {
      add(tick, frames[tick - kBaselineAge], 4);
      add(tick, frames[tick - (tick % 2 == 0 ? 1 : 2 * kBaselineAge)], 1);
      if (tick % 16 == 0) add(tick, codec::Frame{}, 1);
    }
  }
}

// Authored clips start and stop whole limbs, which captured ones never do.
Take with_pauses(Take take, std::mt19937& random) {
  anim::JointSet paused;
  for (std::size_t tick = 1; tick < take.poses.size(); ++tick) {
    if (tick % 30 == 0) {
      paused.reset();
      for (int limb = 0; limb < 3; ++limb) paused.set(random() % take.rig->joints().size());
      paused = take.rig->with_subtrees(paused);
    }
    for (std::size_t joint = 0; joint < take.rig->joints().size(); ++joint) {
      if (paused[joint]) take.poses[tick].set_joint(joint, take.poses[tick - 1].joint(joint));
    }
  }
  return take;
}

// Stands, walks or runs; straight or turning; facing ahead or not; on the level or on a slope.
std::vector<Placement> any_path(std::size_t ticks, std::mt19937& random) {
  const double speed = std::array{0.0, 0.8, 1.2, 1.4, 1.7, 2.5, 4.0, 6.0}[random() % 8];
  const double turn = std::array{0.0, 0.3, 1.0, 2.5}[random() % 4];
  std::vector<Placement> roots = stroll(ticks, speed, turn, static_cast<unsigned>(random()));
  const auto kind = random() % 8;
  for (Placement& root : roots) {
    if (kind <= 1) root.rotation = kNoRotation;
    if (kind == 2) root.rotation *= glm::angleAxis(1.0F, glm::vec3(0, 1, 0));
    if (kind == 3 || kind == 4) root.position.y = std::sin(root.position.x / 5);
    if (kind == 4) {
      root.rotation *= glm::angleAxis(static_cast<float>(root.position.y / 5), glm::vec3(1, 0, 0));
    }
  }
  return roots;
}

Counts count_all(bool chains) {
  Counts counts(chains ? codec::ChainModel::kContexts : codec::context::kCount);
  std::mt19937 random(1);
  for (Take& take : cmu_takes(Split::kTraining)) {
    count(take, Stream::kWithMemory, 8, chains, counts);
    take.roots = any_path(take.poses.size(), random);
    count(with_pauses(take, random), Stream::kWithMemory, 4, chains, counts);
  }
  Take hero = medley(takes_of("examples/assets/hero.mc3.xml"));
  count(hero, Stream::kWithoutMemory, 1, chains, counts);
  for (int path = 0; path < 128; ++path) {
    hero.roots = any_path(hero.poses.size(), random);
    count(hero, Stream::kRootOnly, 1, chains, counts);
    if (path % 2 == 0) count(hero, Stream::kWithMemory, 1, chains, counts);
  }

  return counts;
}

constexpr std::string_view kCredit =
    "// Trained in part on data from mocap.cs.cmu.edu, a database created with funding from\n"
    "// NSF EIA-0196217.\n";

void print_frequencies() {
  const codec::Frequencies frequencies = *codec::Frequencies::train(count_all(true));
  fmt::print("// Printed by tests/bench/codec_train.cpp: a line for each context.\n{}", kCredit);
  for (std::size_t context = 0; context < codec::ChainModel::kContexts; ++context) {
    for (std::size_t symbol = 0; symbol < codec::Tables::kSymbols; ++symbol)
      fmt::print("{},", frequencies.interval(context, symbol).size);
    fmt::print("\n");
  }
}

void print_tables() {
  const codec::Tables tables = *codec::Tables::train(count_all(false));
  fmt::print(
      "// Printed by tests/bench/codec_train.cpp: the codec id, then a line for each context.\n{}",
      kCredit);
  for (std::size_t index = 0; index < tables.bytes().size(); ++index) {
    const bool last = index % (codec::Tables::kSymbols / 2) == 0;
    fmt::print("{:#04x},{}", tables.bytes()[index], last ? '\n' : ' ');
  }
}

}  // namespace
}  // namespace posewire::test

int main(int argc, char** argv) {
  try {
    const std::string_view codec = argc == 2 ? argv[1] : "";
    if (codec != "1" && codec != "2") throw std::invalid_argument("usage: codec_train 1|2");
    codec == "1" ? posewire::test::print_tables() : posewire::test::print_frequencies();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
