// Codec 2's chained frames.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "common/codec/v2/chain_model.h"
#include "common/codec/v2/codec.h"
#include "tests/common/codec/random_frames.h"
#include "tests/common/codec/takes.h"

namespace posewire::codec {
namespace {

const PoseCodec& codec_2() {
  return *built_in_codecs().front();
}

// Every moving value and the root go on by a little, as they do in most ticks.
Frame nudged(std::mt19937& random, Frame frame) {
  for (Cell& cell : frame.cells) {
    for (std::int32_t& value : cell.value) {
      if (cell.state == Cell::kMoving)
        value += (value > 0 ? -1 : 1) * static_cast<int>(random() % 9);
    }
  }
  frame.position[0] += frame.position[0] > 0 ? -3 : 3;
  return frame;
}

TEST(Chain, CarriesAnyFrameAfterAnyOthers) {
  std::mt19937 random(1);
  std::size_t most_parts = 0;
  for (int round = 0; round < 60; ++round) {
    const Lattice lattice = test::lattice_of(1 + random() % 90, random() % 20);
    std::vector<Frame> frames(1);
    Parts parts;
    Frame decoded;
    for (std::size_t tick = 1; tick < 40; ++tick) {
      frames.push_back(random() % 2 == 0 ? nudged(random, frames.back())
                                         : test::changed(random, lattice.channels(), frames.back(),
                                                         1U << random() % 10));
      const Baselines chain = test::chain_before(frames, tick);
      codec_2().encode(lattice, frames[tick], chain, parts);
      for (std::size_t part = 0; part < parts.count(); ++part)
        ASSERT_LE(parts.part(part).size(), kMaxPartBytes);
      ASSERT_TRUE(test::decode_whole(lattice, parts, chain, decoded));
      ASSERT_TRUE(decoded == frames[tick]) << "round " << round << ", tick " << tick;
      most_parts = std::max(most_parts, parts.count());
    }
  }
  EXPECT_GT(most_parts, 2);
}

TEST(Chain, GivesAFrameThatCanBeCodedAgainOrNoneWhateverTheBytes) {
  std::mt19937 random(2);
  const Lattice lattice = test::lattice_of(6, 2);
  std::vector<Frame> frames(1);
  for (int tick = 0; tick < 4; ++tick)
    frames.push_back(test::changed(random, lattice.channels(), frames.back(), 2));
  const Baselines chain = test::chain_before(frames, frames.size());
  int accepted = 0;
  for (int round = 0; round < 20'000; ++round) {
    Bytes bytes(1 + random() % 24);
    for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random());
    Frame frame;
    if (!codec_2().decode(lattice, bytes, chain, frame)) continue;
    ++accepted;
    Parts parts;
    codec_2().encode(lattice, frame, chain, parts);
    Frame again;
    ASSERT_TRUE(test::decode_whole(lattice, parts, chain, again) && again == frame) << round;
  }
  EXPECT_THAT(accepted, testing::AllOf(testing::Gt(20), testing::Lt(5000)));
}

// In each context, symbols 0 to 5 have a sixteenth of the slots and the others a thirty-second.
Bytes flat_tables() {
  Bytes tables(codec_2().tables().begin(), codec_2().tables().end());
  for (std::size_t index = 0; index < ChainModel::kContexts * Tables::kSymbols; ++index) {
    tables[1 + 2 * index] = index % Tables::kSymbols < 6 ? 8 : 4;
    tables[2 + 2 * index] = 0;
  }
  return tables;
}

// The example of docs/codec-format.md. If it changes, so must the codec's id.
TEST(Chain, MatchesItsSpecification) {
  const auto frame = [](std::int64_t x, std::array<std::int32_t, 3> values) {
    return Frame{.coverage = Coverage::kEverything,
                 .position = {x, 0, 0},
                 .cells = {{.state = Cell::kMoving, .value = values}}};
  };
  const std::array frames{frame(0, {0, 0, 0}), frame(10, {20, 5, 0}), frame(20, {40, 9, 0}),
                          frame(30, {57, 14, 0})};
  const Lattice lattice = test::lattice_of(3, 0);
  const auto flat = codec_2().with_tables(flat_tables());
  ASSERT_TRUE(flat);
  Parts parts;
  (*flat)->encode(lattice, frames[3], test::chain_before(frames, 3), parts);
  EXPECT_THAT(parts.bytes, testing::ElementsAre(0x90, 0x08, 0xb9));
}

TEST(Chain, TablesThatDoNotAddUpAreRefused) {
  const auto fault = [](std::size_t index, std::uint8_t byte) {
    Bytes tables = flat_tables();
    tables[index] = byte;
    return codec_2().with_tables(tables).error().message;
  };
  EXPECT_EQ(fault(0, 1), "the entropy tables are for codec 1, not 2");
  EXPECT_EQ(fault(2, 1), "frequency table 0 sums to 32769, not 32768");
  EXPECT_EQ(fault(55, 0), "frequency table 1 leaves out symbol 1");
  EXPECT_THAT(codec_2().with_tables(Tables::built_in().bytes()).error().message,
              testing::HasSubstr("have 1522 bytes"));
}

}  // namespace
}  // namespace posewire::codec
