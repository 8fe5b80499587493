// The pose codec's bytes beside two usual methods at the same error, and then its speed.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <exception>
#include <limits>
#include <string>
#include <vector>

#include "tests/bench/smallest_three.h"
#include "tests/common/codec/scratch.h"
#include "tests/common/codec/takes.h"
#include "tests/support/files.h"

namespace posewire::test {
namespace {

Cost smallest_three_cost(const Takes& takes, const SmallestThree& coder, double give_up_above) {
  Cost cost;
  double ticks = 0;
  Bytes bytes;
  for (const Take& take : takes) {
    Placement root;
    anim::Pose pose = take.rig->rest_pose();
    for (std::size_t tick = 0; tick < take.poses.size(); ++tick) {
      coder.encode(*take.rig, take.roots[tick], take.poses[tick], bytes);
      coder.decode(*take.rig, bytes, root, pose);
      cost.worst_error = std::max(
          cost.worst_error, world_error(*take.rig, take.roots[tick], take.poses[tick], root, pose));
      if (cost.worst_error > give_up_above) return cost;
      cost.bytes += static_cast<double>(bytes.size());
      ++ticks;
    }
  }
  cost.bytes /= ticks;
  return cost;
}

// Sizes of one kind of vector for a delta with buckets. A vector takes a bit for "changed", then a
// bit for "sent whole". Each difference takes a bit for its bucket, small or large, and its value.
class Buckets {
 public:
  explicit Buckets(unsigned whole_bits) : whole_bits_(whole_bits) {}

  void add(const std::array<std::int32_t, 3>& now, const std::array<std::int32_t, 3>& before,
           bool comparable) {
    ++vectors_;
    if (comparable && now == before) return;
    std::array<unsigned, 3>& widths = changes_.emplace_back();
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::int32_t change = now[axis] - before[axis];
      const auto magnitude = static_cast<unsigned>(change < 0 ? ~change : change);
      widths[axis] = comparable ? 33 - static_cast<unsigned>(std::countl_zero(magnitude)) : 32;
    }
  }

  // With the bucket widths that suit this very data best.
  std::size_t least_bits() const {
    std::size_t least = std::numeric_limits<std::size_t>::max();
    for (unsigned large = 2; large <= whole_bits_ / 3; ++large) {
      for (unsigned small = 1; small < large; ++small) least = std::min(least, bits(small, large));
    }
    return least;
  }

 private:
  std::size_t bits(unsigned small, unsigned large) const {
    std::size_t total = vectors_ + changes_.size();
    for (const std::array<unsigned, 3>& widths : changes_) {
      unsigned delta = 0;
      for (const unsigned width : widths) delta += 1 + (width <= small ? small : large);
      total += std::ranges::max(widths) > large ? whole_bits_ : std::min(delta, whole_bits_);
    }
    return total;
  }

  unsigned whole_bits_;
  std::size_t vectors_ = 0;
  std::vector<std::array<unsigned, 3>> changes_;
};

// The joints' smallest-three integers as deltas, so the error is the same. Translations that never
// change in a take are free, and so are the root, scales, and padding to a whole byte.
double bucket_bytes(const Takes& takes, const SmallestThree& coder) {
  Buckets rotations(2 + 3 * coder.bits);
  Buckets translations(3 * SmallestThree::kTranslationBits);
  double ticks = 0;
  for (const Take& take : takes) {
    ticks += static_cast<double>(std::max(take.poses.size(), kBaselineAge) - kBaselineAge);
    for (std::size_t joint = 0; joint < take.rig->joints().size(); ++joint) {
      const auto translation = [&](const anim::Pose& pose) {
        return SmallestThree::pack(pose.joint(joint).translation -
                                   take.rig->joints()[joint].rest.translation);
      };
      const bool slides = std::ranges::any_of(take.poses, [&](const anim::Pose& pose) {
        return translation(pose) != translation(take.poses[0]);
      });
      for (std::size_t tick = kBaselineAge; tick < take.poses.size(); ++tick) {
        const anim::Pose& pose = take.poses[tick];
        const anim::Pose& old = take.poses[tick - kBaselineAge];
        const SmallestThree::Packed now = coder.pack(pose.joint(joint).rotation);
        const SmallestThree::Packed before = coder.pack(old.joint(joint).rotation);
        rotations.add(now.others, before.others, now.largest == before.largest);
        if (slides) translations.add(translation(pose), translation(old), true);
      }
    }
  }
  return static_cast<double>(rotations.least_bits() + translations.least_bits()) / 8 / ticks;
}

void print_row(const std::string& name, const Takes& takes, double tolerance) {
  SmallestThree coder{.bits = 4};
  Cost plain = smallest_three_cost(takes, coder, tolerance);
  while (plain.worst_error > tolerance && coder.bits < 24) {
    ++coder.bits;
    plain = smallest_three_cost(takes, coder, tolerance);
  }
  const Cost ours = cost_of(takes, tolerance);
  fmt::print("{:<22}{:>8g}{:>10.3f}{:>8.1f}{:>10.1f}{:>11.1f}{:>16.1f}{:>10.1f}\n", name,
             tolerance * 1000, ours.worst_error * 1000,
             cost_of(takes, tolerance, Stream::kWithMemory, true).bytes, ours.bytes,
             cost_of(takes, tolerance, Stream::kWithoutMemory).bytes, plain.bytes,
             bucket_bytes(takes, coder));
}

void print_bytes(const Takes& cmu, const Takes& humanoid) {
  fmt::print("Bytes a character a tick, at 30 Hz, in a chain or with a baseline {} ticks old\n",
             kBaselineAge);
  fmt::print("{:<22}{:>8}{:>10}{:>8}{:>10}{:>11}{:>16}{:>10}\n", "takes", "mm", "worst mm", "chain",
             "baseline", "no memory", "smallest-three", "buckets");
  for (const double tolerance : {0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05}) {
    print_row("CMU, all 19", cmu, tolerance);
  }
  const auto print_rows = [](const std::string& name, const Takes& takes) {
    for (const double tolerance : {0.001, 0.01}) print_row(name, takes, tolerance);
  };
  print_rows("CMU, 9 held out", cmu_takes(Split::kHeldOut));
  print_rows("Other capture", other_capture_takes());
  print_rows("glTF humanoid, medley", humanoid);
  print_rows("Roblox", roblox_takes());

  Take walker = humanoid[0];
  walker.roots = stroll(walker.poses.size(), 1.4, 1, 1);
  fmt::print("The humanoid's root at 1.4 m/s and 1 mm: {:.2f} alone, {:.2f} more with joints\n\n",
             cost_of({walker}, 0.001, Stream::kRootOnly, true).bytes,
             cost_of({walker}, 0.001, Stream::kWithMemory, true).bytes -
                 cost_of(humanoid, 0.001, Stream::kWithMemory, true).bytes);
}

// Calls `step(take, tick)` on every tick that has a baseline, over and over.
template <typename Step>
void cycle(benchmark::State& state, const Takes& takes, Step step) {
  std::size_t take = 0;
  std::size_t tick = kBaselineAge;
  for ([[maybe_unused]] auto iteration : state) {
    step(take, tick);
    benchmark::ClobberMemory();
    if (++tick < takes[take].poses.size()) continue;
    tick = kBaselineAge;
    take = (take + 1) % takes.size();
  }
}

// A set of takes at 1 mm, with the result of each stage ready for the next.
struct Timings {
  explicit Timings(Takes all) : takes(std::move(all)), pose(takes[0].rig->rest_pose()) {
    for (const Take& take : takes) {
      const codec::Lattice& lattice = lattices.emplace_back(take.rig, codec::level_for(0.001));
      const std::vector<codec::Frame>& made = frames.emplace_back(frames_of(lattice, take));
      std::vector<codec::Parts>& written = coded.emplace_back(made.size());
      std::vector<codec::Parts>& linked = chained.emplace_back(made.size());
      for (std::size_t tick = kBaselineAge; tick < made.size(); ++tick) {
        codec::encode(lattice, tables, made[tick], &made[tick - kBaselineAge], written[tick]);
        newest.encode(lattice, made[tick], chain_before(made, tick), linked[tick]);
      }
    }
  }

  void add_benchmarks(const std::string& name) {
    const auto add = [&](const std::string& stage, auto step) {
      benchmark::RegisterBenchmark((stage + "/" + name).c_str(),
                                   [this, step](benchmark::State& s) { cycle(s, takes, step); });
    };
    add("quantise", [this](std::size_t take, std::size_t tick) {
      lattices[take].quantise(test::quantiser_scratch(), takes[take].roots[tick],
                              takes[take].poses[tick], frame, memories.data());
    });
    // The time is of a whole batch, of one take at different moments.
    add("quantise_batch", [this](std::size_t take, std::size_t tick) {
      const auto& [rig, poses, roots] = takes[take];
      std::array<codec::Subject, codec::Lattice::kBatch> subjects;
      for (std::size_t lane = 0; lane < subjects.size(); ++lane) {
        const std::size_t own = (tick + lane * poses.size() / subjects.size()) % poses.size();
        subjects[lane] = {roots[own], &poses[own], nullptr, &memories[lane], &batch[lane]};
      }
      lattices[take].quantise(test::quantiser_scratch(), subjects);
    });
    add("encode", [this](std::size_t take, std::size_t tick) {
      codec::encode(lattices[take], tables, frames[take][tick], &frames[take][tick - kBaselineAge],
                    parts);
    });
    add("decode", [this](std::size_t take, std::size_t tick) {
      benchmark::DoNotOptimize(codec::decode(lattices[take], tables, coded[take][tick].bytes,
                                             &frames[take][tick - kBaselineAge], frame));
    });
    add("encode_chained", [this](std::size_t take, std::size_t tick) {
      newest.encode(lattices[take], frames[take][tick], chain_before(frames[take], tick), parts);
    });
    add("decode_chained", [this](std::size_t take, std::size_t tick) {
      benchmark::DoNotOptimize(newest.decode(lattices[take], chained[take][tick].bytes,
                                             chain_before(frames[take], tick), frame));
    });
    add("apply", [this](std::size_t take, std::size_t tick) {
      lattices[take].apply(frames[take][tick], pose);
    });
    add("smallest_three_encode", [this](std::size_t take, std::size_t tick) {
      SmallestThree{}.encode(*takes[take].rig, takes[take].roots[tick], takes[take].poses[tick],
                             parts.bytes);
    });
  }

  Takes takes;
  const codec::Tables& tables = codec::Tables::built_in();
  std::vector<codec::Lattice> lattices;
  std::vector<std::vector<codec::Frame>> frames;
  std::vector<std::vector<codec::Parts>> coded;
  std::vector<std::vector<codec::Parts>> chained;
  const codec::PoseCodec& newest = *codec::built_in_codecs().front();
  std::array<codec::MotionMemory, codec::Lattice::kBatch> memories;
  std::array<codec::Frame, codec::Lattice::kBatch> batch;
  codec::Frame frame;
  codec::Parts parts;
  anim::Pose pose;
};

void run(bool with_bytes) {
  Timings cmu(cmu_takes());
  Timings humanoid({medley(humanoid_takes())});
  if (with_bytes) print_bytes(cmu.takes, humanoid.takes);
  cmu.add_benchmarks("cmu");
  humanoid.add_benchmarks("humanoid");
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace
}  // namespace posewire::test

// With any option, it only times.
int main(int argc, char** argv) {
  const bool with_bytes = argc == 1;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  try {
    if (posewire::test::has_corpus()) {
      posewire::test::run(with_bytes);
    } else {
      fmt::print("codec: no corpus; set POSEWIRE_CORPUS to run this benchmark\n");
    }
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
