// Chains of frames on links of each quality, beside acknowledged baselines on the same links.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/support/corpus_crowds.h"
#include "tests/support/files.h"
#include "tests/support/require.h"
#include "tests/support/session.h"
#include "tests/support/stand_ins.h"

namespace posewire::test {
namespace {

struct Watched {
  double bytes = 0;  // A second.
  double starved = 0;
  double p99 = 0;
};

class Captures {
 public:
  Captures(const sim::LinkSettings& link, bool chains, std::uint64_t seed = 1,
           std::size_t count = 19, double tolerance = 0.001, double motion_tolerance = 0)
      : session(
            {.seed = seed, .abilities = {.codecs = codec::built_in_codecs().last(chains ? 2 : 1)}}),
        viewer(
            session.join({.name = "v",
                          .client = {.tolerance = tolerance, .motion_tolerance = motion_tolerance},
                          .link = link,
                          .frame_jitter = std::chrono::milliseconds(2)})) {
    static const std::vector<std::shared_ptr<const room::AssetPack>> takes = [] {
      if (has_corpus()) return capture_takes();
      std::vector<std::shared_ptr<const room::AssetPack>> packs;
      for (const anim::Bundle& take : stand_in_takes())
        packs.push_back(require(room::prepare(take)));
      return packs;
    }();
    for (std::size_t index = 0; index < count; ++index) {
      const std::string& name = takes[index % takes.size()]->bundle.name;
      if (index < takes.size()) require(session.room().load(takes[index]));
      session.apply(Spawn{.character = std::to_string(index), .rig = name});
      session.apply(Play{.character = std::to_string(index), .clip = name, .looped = true});
    }
  }

  Watched watch(double from, double to) {
    viewer.measured = false;
    session.run_to(from);
    viewer.display = {};
    viewer.measured = true;
    const std::uint64_t before = viewer.bytes();
    session.run_to(to);
    return {static_cast<double>(viewer.bytes() - before) / (to - from), viewer.display.starved(),
            viewer.display.error().quantile(0.99)};
  }

  Session session;
  Session::Viewer& viewer;
};

sim::LinkSettings losing(double loss, double jitter = 0) {
  return {.delay = from_seconds(0.05), .jitter = from_seconds(jitter), .loss = loss};
}

TEST(Chains, SaveAThirdOnACleanLinkAndShowTheSame) {
  const Watched plain = Captures(losing(0), false).watch(6, 12);
  const Watched chained = Captures(losing(0), true).watch(6, 12);
  EXPECT_LT(chained.bytes, 0.7 * plain.bytes);
  EXPECT_EQ(chained.p99, plain.p99);
  EXPECT_EQ(chained.starved, 0);
}

TEST(Chains, WithParitySaveATenthAtOnePercentLoss) {
  const Watched plain = Captures(losing(0.01), false).watch(10, 50);
  const Watched chained = Captures(losing(0.01), true).watch(10, 50);
  RecordProperty("figures", fmt::format("{} {} {} {} {}", plain.bytes, chained.bytes,
                                        chained.starved, plain.p99, chained.p99));
  EXPECT_LT(chained.bytes, 0.9 * plain.bytes);
  EXPECT_LT(chained.starved, 0.01);
  const Watched keyed = Captures(losing(0.01), true, 1, 19, 0.001, 0.01).watch(10, 50);
  RecordProperty("with in-betweens",
                 fmt::format("{} {} {}", keyed.bytes, keyed.starved, keyed.p99));
  EXPECT_LT(keyed.starved, 0.01);
}

TEST(Chains, ParityAddsAQuarterOrLessForACrowd) {
  constexpr std::size_t kCrowd = 64;
  for (const double tolerance : {0.001, 0.01}) {
    const double clean = Captures(losing(0), true, 1, kCrowd, tolerance).watch(8, 20).bytes;
    const double lossy = Captures(losing(0.005), true, 1, kCrowd, tolerance).watch(8, 20).bytes;
    RecordProperty(fmt::format("{} m", tolerance),
                   fmt::format("{:.1f} and {:.1f} bytes a frame", clean / (30 * kCrowd),
                               lossy / (30 * kCrowd)));
    EXPECT_GT(lossy, 1.1 * clean);
    EXPECT_LT(lossy, 1.25 * clean);
  }
}

TEST(Chains, CostNothingAtFivePercentLoss) {
  const Watched plain = Captures(losing(0.05, 0.02), false).watch(4, 20);
  const Watched chained = Captures(losing(0.05, 0.02), true).watch(4, 20);
  EXPECT_LE(chained.bytes, 1.001 * plain.bytes);
  EXPECT_LT(chained.starved, 0.01);
}

TEST(Chains, AreGivenUpWhenTheLinkTurnsBadAndTakenUpWhenItMends) {
  Captures room(losing(0), true);
  const double clean = room.watch(6, 9).bytes;
  room.viewer.peer->down.configure(losing(0.08));
  const Watched lossy = room.watch(14, 20);
  EXPECT_LT(lossy.starved, 0.01);
  EXPECT_GT(lossy.bytes, 1.4 * clean);
  room.viewer.peer->down.configure(losing(0));
  EXPECT_LT(room.watch(90, 94).bytes, 1.1 * clean);
}

// A frame that was decoded from the wrong frames would spoil all that follow it.
TEST(Chains, NeverDecodeWronglyThroughReorderingBurstsAndOutages) {
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    const sim::LinkSettings smooth{.delay = from_seconds(0.04 * static_cast<double>(seed))};
    Captures room(smooth, true, seed);
    room.viewer.measured = false;
    room.session.run_to(9);
    sim::LinkSettings rough = smooth;
    rough.jitter = from_seconds(0.03 * static_cast<double>(seed % 4));
    rough.loss = 0.012;
    rough.burst = 1 + static_cast<double>(seed % 3);
    rough.duplicate = 0.05;
    rough.outages = {outage(17, 17 + 0.3 * static_cast<double>(seed))};
    for (sim::Link* link : {&room.viewer.peer->up, &room.viewer.peer->down}) link->configure(rough);
    room.session.run_to(21);
    for (sim::Link* link : {&room.viewer.peer->up, &room.viewer.peer->down})
      link->configure(smooth);
    room.session.show(room.viewer, 25);
    for (const Character& character : room.viewer.client().characters())
      ASSERT_LT(room.session.error_of(room.viewer, character.name()), 0.001) << "seed " << seed;
  }
}

}  // namespace
}  // namespace posewire::test
