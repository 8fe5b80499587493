// Trains the built-in entropy tables, and prints common/codec/v1/trained_tables.inc.
#include <fmt/core.h>

#include <cstdio>
#include <exception>
#include <random>
#include <vector>

#include "common/codec/v1/frame_writer.h"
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

// Counts the take at the usual tolerances and round trips, and now and then with no baseline.
void count(const Take& take, Stream stream, std::uint64_t weight, Counts& counts) {
  struct Share {
    double tolerance;
    std::uint64_t weight;
  };
  for (const Share share : {Share{0.001, 8}, Share{0.01, 8}, Share{0.05, 1}, Share{0.0002, 1}}) {
    const codec::Lattice lattice(take.rig, codec::level_for(share.tolerance));
    const std::vector<codec::Frame> frames = frames_of(lattice, take, stream);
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

void print_tables() {
  Counts counts(codec::context::kCount);
  std::mt19937 random(1);
  for (Take& take : cmu_takes(Split::kTraining)) {
    count(take, Stream::kWithMemory, 8, counts);
    take.roots = any_path(take.poses.size(), random);
    count(with_pauses(take, random), Stream::kWithMemory, 4, counts);
  }
  Take hero = medley(takes_of("examples/assets/hero.mc3.xml"));
  count(hero, Stream::kWithoutMemory, 1, counts);
  for (int path = 0; path < 128; ++path) {
    hero.roots = any_path(hero.poses.size(), random);
    count(hero, Stream::kRootOnly, 1, counts);
    if (path % 2 == 0) count(hero, Stream::kWithMemory, 1, counts);
  }

  const codec::Tables tables = *codec::Tables::train(counts);
  fmt::print(
      "// Printed by tests/bench/codec_train.cpp: the codec id, then a line for each context.\n"
      "// Trained in part on data from mocap.cs.cmu.edu, a database created with funding from\n"
      "// NSF EIA-0196217.\n");
  for (std::size_t index = 0; index < tables.bytes().size(); ++index) {
    const bool last = index % (codec::Tables::kSymbols / 2) == 0;
    fmt::print("{:#04x},{}", tables.bytes()[index], last ? '\n' : ' ');
  }
}

}  // namespace
}  // namespace posewire::test

int main() {
  try {
    posewire::test::print_tables();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
