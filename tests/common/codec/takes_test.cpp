// The guarantee and the byte counts on real motion. Each ceiling is just above today's figure.
#include "tests/common/codec/takes.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/common/codec/scratch.h"
#include "tests/support/allocations.h"
#include "tests/support/files.h"

namespace posewire::test {
namespace {

void expect_cost(const Takes& takes, double tolerance, double most_bytes,
                 Stream stream = Stream::kWithMemory) {
  const Cost cost = cost_of(takes, tolerance, stream);
  EXPECT_LE(cost.worst_error, tolerance);
  EXPECT_LE(cost.bytes, most_bytes) << "at " << tolerance << " m";
}

void expect_chained(const Takes& takes, double at_a_millimetre, double at_a_centimetre) {
  EXPECT_LE(cost_of(takes, 0.001, Stream::kWithMemory, true).bytes, at_a_millimetre);
  EXPECT_LE(cost_of(takes, 0.01, Stream::kWithMemory, true).bytes, at_a_centimetre);
}

Take hero() {
  return medley(takes_of("examples/assets/hero.mc3.xml"));
}

TEST(Takes, TheSampleHeroWalkingAboutFarFromTheOrigin) {
  Take take = hero();
  take.roots = stroll(take.poses.size(), 1.4, 1, 1);
  for (Placement& root : take.roots) root.position += 100'000.0;
  expect_cost({take}, 0.001, 26.5);
  expect_cost({take}, 0.01, 18.2);
  expect_chained({take}, 16, 11);
  expect_cost({take}, 0.001, 43.8, Stream::kWithoutMemory);
  expect_cost({take}, 0.001, 4.6, Stream::kRootOnly);
}

TEST(Takes, AStillPoseCostsOnlyItsRoot) {
  Take take = hero();
  std::ranges::fill(take.poses, anim::Pose(take.poses[70]));
  expect_cost({take}, 0.001, 0);
  take.roots = stroll(take.poses.size(), 1.4, 1, 1);
  expect_cost({take}, 0.001, 6.2);
}

TEST(Takes, NothingIsAllocatedOnceWarm) {
  const Take take = hero();
  const codec::Lattice lattice(take.rig, codec::level_for(0.001));
  const codec::Tables& tables = codec::Tables::built_in();
  codec::MotionMemory memory;
  codec::Frame frame;
  codec::Frame baseline;
  codec::Frame decoded;
  codec::Parts parts;
  anim::Pose shown = take.rig->rest_pose();
  const auto play = [&] {
    for (const anim::Pose& pose : take.poses) {
      lattice.quantise(test::quantiser_scratch(), {}, pose, frame, &memory);
      codec::encode(lattice, tables, frame, &baseline, parts);
      ASSERT_TRUE(codec::decode(lattice, tables, parts.bytes, &baseline, decoded));
      lattice.apply(decoded, shown);
      baseline = decoded;
    }
  };
  play();
  const std::size_t warm = bytes_allocated();
  play();
  EXPECT_EQ(bytes_allocated(), warm);
}

TEST(Takes, MotionCapture) {
  SKIP_WITHOUT_CORPUS();
  const Takes held_out = cmu_takes(Split::kHeldOut);
  expect_cost(held_out, 0.001, 52);
  expect_cost(held_out, 0.01, 28.8);
  Takes all = cmu_takes(Split::kTraining);
  all.insert(all.end(), held_out.begin(), held_out.end());
  ASSERT_EQ(all.size(), 19U);
  expect_cost(all, 0.001, 52);
  expect_cost(all, 0.01, 28.9);
  expect_chained(held_out, 32.7, 16.8);
  expect_chained(other_capture_takes(), 28.4, 15.6);
}

TEST(Takes, TheGltfHumanoid) {
  SKIP_WITHOUT_CORPUS();
  const Takes clips = humanoid_takes();
  expect_cost(clips, 0.001, 55.2);
  expect_cost(clips, 0.01, 35.1);
  const Take changing = medley(clips);
  expect_cost({changing}, 0.001, 67.6);
  expect_cost({changing}, 0.01, 43.5);
  expect_chained({changing}, 33.9, 21.2);

  const codec::Lattice finest(changing.rig, 0);
  codec::Parts parts;
  for (const codec::Frame& frame : frames_of(finest, changing, Stream::kWithoutMemory)) {
    codec::encode(finest, codec::Tables::built_in(), frame, nullptr, parts);
    ASSERT_EQ(parts.count(), 1U);
  }
}

TEST(Takes, Roblox) {
  SKIP_WITHOUT_CORPUS();
  const Takes takes = roblox_takes();
  expect_cost(takes, 0.001, 17.4);
  expect_cost(takes, 0.01, 10.9);
}

}  // namespace
}  // namespace posewire::test
