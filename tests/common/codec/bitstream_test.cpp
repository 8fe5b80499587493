#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "common/codec/v1/codec.h"
#include "common/codec/v1/syntax.h"
#include "tests/common/codec/random_frames.h"
#include "tests/common/codec/scratch.h"
#include "tests/common/codec/takes.h"
#include "tests/support/random_anim.h"

namespace posewire::codec {
namespace {

using testing::HasSubstr;

using test::changed;
using test::lattice_of;

Parts encoded(const Lattice& lattice, const Frame& frame, const Frame* baseline) {
  Parts parts;
  encode(lattice, Tables::built_in(), frame, baseline, parts);
  return parts;
}

TEST(Bitstream, CarriesAnyFrameAgainstAnyBaseline) {
  std::mt19937 random(1);
  for (int round = 0; round < 60; ++round) {
    const Lattice lattice = lattice_of(1 + random() % 90, random() % 20);
    Frame baseline;
    Frame decoded;
    for (int tick = 0; tick < 25; ++tick) {
      const Frame frame = changed(random, lattice.channels(), baseline, 1U << random() % 10);
      const Frame* used = tick % 8 == 0 ? nullptr : &baseline;
      ASSERT_TRUE(test::decode_whole(lattice, encoded(lattice, frame, used), used, decoded));
      ASSERT_TRUE(decoded == frame) << "round " << round << ", tick " << tick;
      baseline = frame;
    }
  }
}

// The example of docs/codec-format.md. If it changes, so must kCodecId.
TEST(Bitstream, MatchesItsSpecification) {
  Bytes flat{kCodecId};
  for (std::size_t index = 0; index < context::kCount * Tables::kSymbols / 2; ++index) {
    flat.push_back(index % (Tables::kSymbols / 2) < 3 ? 0x44 : 0x55);
  }
  const Frame baseline{.coverage = Coverage::kEverything,
                       .cells = {{0, 0, Cell::kMoving, {10, 20, 30}}}};
  const Frame frame{.coverage = Coverage::kEverything,
                    .position = {1, 0, 5},
                    .cells = {{0, 0, Cell::kMoving, {10, 19, 33}}, {2, 1, Cell::kStill, {-2}}}};
  Parts parts;
  encode(lattice_of(3, 0), *Tables::parse(flat), frame, &baseline, parts);
  EXPECT_THAT(parts.bytes, testing::ElementsAre(0xa1, 0xa1, 0x14, 0x06, 0x51, 0x89, 0x20, 0x00));
}

TEST(Bitstream, AFrameThatEqualsItsBaselineIsNoBytes) {
  std::mt19937 random(2);
  const Lattice lattice = lattice_of(10, 2);
  const Frame frame = changed(random, lattice.channels(), {}, 1);
  const Parts parts = encoded(lattice, frame, &frame);
  EXPECT_EQ(parts.count(), 1U);
  EXPECT_TRUE(parts.bytes.empty());
  Frame decoded;
  ASSERT_TRUE(decode(lattice, Tables::built_in(), {}, &frame, decoded));
  EXPECT_TRUE(decoded == frame);
}

TEST(Bitstream, StillChannelsCostNothingHoweverManyThereAre) {
  std::mt19937 random(3);
  const Lattice lattice = lattice_of(limits::kJoints, limits::kProperties);
  anim::Pose pose = test::random_pose(random, lattice.rig(), true);
  std::ranges::fill(pose.properties(), 0.25F);
  Frame before;
  Frame after;
  lattice.quantise(test::quantiser_scratch(), {}, pose, before);
  pose.properties()[2000] = 0.26F;
  lattice.quantise(test::quantiser_scratch(), {}, pose, after);
  EXPECT_LE(encoded(lattice, after, &before).bytes.size(), 8U);
}

TEST(Bitstream, TheLargestFrameSplitsIntoPartsThatDecodeAlone) {
  std::mt19937 random(4);
  const Lattice lattice = lattice_of(limits::kJoints, limits::kProperties);
  const Frame baseline = changed(random, lattice.channels(), {}, 1);
  const Frame frame = changed(random, lattice.channels(), baseline, 1);
  const Parts parts = encoded(lattice, frame, &baseline);
  ASSERT_GT(parts.count(), 20U);

  Frame decoded = baseline;
  for (std::size_t index = parts.count(); index-- > 0;) {
    EXPECT_FALSE(decoded == frame);
    const ByteView part = parts.part(index);
    EXPECT_LE(part.size(), kMaxPartBytes);
    const Frame untouched = decoded;
    EXPECT_FALSE(test::read_part(lattice, Tables::built_in(), part.first(part.size() - 1),
                                 &baseline, decoded));
    EXPECT_TRUE(decoded == untouched);
    for (int twice = 0; twice < 2; ++twice) {
      ASSERT_TRUE(test::read_part(lattice, Tables::built_in(), part, &baseline, decoded));
    }
  }
  EXPECT_TRUE(decoded == frame);
}

TEST(Bitstream, TheLongestNumbersStayWithinThePartLimits) {
  const Lattice lattice = lattice_of(limits::kJoints, limits::kProperties);
  const auto extreme = [&](std::int8_t exponent, std::int32_t value) {
    Frame frame;
    for (std::size_t channel = 0; channel < lattice.channels().end; ++channel) {
      const std::int32_t others = lattice.channels().width(channel) == 3 ? value : 0;
      frame.cells.push_back(
          {static_cast<std::uint16_t>(channel), exponent, Cell::kStill, {value, others, others}});
    }
    return frame;
  };
  const Frame baseline = extreme(-Cell::kMaxExponent, -Cell::kMaxValue);
  const Frame frame = extreme(Cell::kMaxExponent, Cell::kMaxValue);
  const Parts parts = encoded(lattice, frame, &baseline);
  EXPECT_LE(parts.count(), kMaxParts);
  for (std::size_t index = 0; index < parts.count(); ++index) {
    EXPECT_LE(parts.part(index).size(), kMaxPartBytes);
  }
  Frame decoded;
  ASSERT_TRUE(test::decode_whole(lattice, parts, &baseline, decoded));
  EXPECT_TRUE(decoded == frame);
}

TEST(Bitstream, RefusesBytesThatAreCutOffOrRunOn) {
  std::mt19937 random(5);
  const Lattice lattice = lattice_of(10, 2);
  Bytes bytes = encoded(lattice, changed(random, lattice.channels(), {}, 1), nullptr).bytes;
  Frame decoded;
  for (std::size_t size = 1; size < bytes.size(); ++size) {
    EXPECT_FALSE(
        decode(lattice, Tables::built_in(), ByteView(bytes).first(size), nullptr, decoded));
  }
  bytes.push_back(0);
  EXPECT_FALSE(decode(lattice, Tables::built_in(), bytes, nullptr, decoded));
}

TEST(Bitstream, DamagedBytesNeverGiveAPoseThatIsNotFinite) {
  std::mt19937 random(6);
  const Lattice lattice = lattice_of(4, 2);
  anim::Pose pose = lattice.rig().rest_pose();
  Frame baseline;
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    const Frame frame = changed(random, lattice.channels(), baseline, 2);
    Bytes bytes = encoded(lattice, frame, &baseline).bytes;
    if (!bytes.empty()) bytes[random() % bytes.size()] ^= static_cast<std::uint8_t>(random());
    Frame decoded;
    accepted += decode(lattice, Tables::built_in(), bytes, &baseline, decoded) ? 1 : 0;
    lattice.apply(decoded, pose);
    ASSERT_TRUE(is_unit(lattice.root(decoded).rotation));
    ASSERT_TRUE(in_range(glm::vec3(lattice.root(decoded).position)));
    for (std::size_t joint = 0; joint < 4; ++joint)
      ASSERT_TRUE(is_unit(pose.joint(joint).rotation));
    for (const float number : pose.values()) ASSERT_TRUE(in_range(number));
    baseline = frame;
  }
  EXPECT_GT(accepted, 300);
  EXPECT_LT(accepted, 2700);
}

TEST(Tables, TravelAsASmallAsset) {
  const ByteView bytes = Tables::built_in().bytes();
  EXPECT_LE(bytes.size(), 2200U);
  const Result<Tables> parsed = Tables::parse(bytes);
  ASSERT_TRUE(parsed);
  EXPECT_TRUE(std::ranges::equal(parsed->bytes(), bytes));
}

TEST(Tables, RefuseWhatIsNotASetOfCompleteCodes) {
  const ByteView good = Tables::built_in().bytes();
  const auto refusal = [&](std::size_t index, std::uint8_t byte) {
    Bytes bytes(good.begin(), good.end());
    bytes[index] = byte;
    return Tables::parse(bytes).error().message;
  };
  EXPECT_THAT(Tables::parse({}).error().message, HasSubstr("empty"));
  EXPECT_THAT(Tables::parse(good.first(100)).error().message, HasSubstr("have 100 bytes"));
  EXPECT_THAT(refusal(0, 2), HasSubstr("for codec 2"));
  for (const int lengths : {0x00, 0x11}) {
    EXPECT_THAT(refusal(14, static_cast<std::uint8_t>(lengths)), HasSubstr("table 1 is not"));
  }
}

TEST(Tables, OthersCanStandInForTheBuiltInOnes) {
  std::mt19937 random(7);
  std::vector<Tables::Counts> counts(context::kCount);
  for (Tables::Counts& context : counts) {
    for (std::uint64_t& count : context) count = std::uint64_t{1} << random() % 40 >> 8;
  }
  const Tables tables = *Tables::train(counts);
  const Lattice lattice = lattice_of(5, 2);
  const Frame frame = changed(random, lattice.channels(), {}, 1);
  Parts parts;
  encode(lattice, tables, frame, nullptr, parts);
  EXPECT_NE(parts.bytes, encoded(lattice, frame, nullptr).bytes);
  Frame decoded;
  ASSERT_TRUE(decode(lattice, tables, parts.bytes, nullptr, decoded));
  EXPECT_TRUE(decoded == frame);
}

}  // namespace
}  // namespace posewire::codec
