#include "common/net/channel/parity.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

namespace posewire::net {
namespace {

// Packets 10, 11 and 13 of unequal lengths, and their parity as packet 14.
class ParityGroup : public testing::Test {
 protected:
  ParityGroup() {
    ParityWriter writer;
    for (std::size_t index = 0; index < 3; ++index)
      writer.add(kSequences.at(index), payloads.at(index));
    const ByteView field = writer.finish(kSequences[3]);
    parity.assign(field.begin(), field.end());
  }

  std::vector<Bytes> rebuilt_from(std::span<const std::size_t> arrivals) const {
    ParityReader reader;
    EXPECT_FALSE(reader.note({.sequence = 1, .parity = Bytes{0, 0, 0}}, {}));
    std::vector<Bytes> rebuilt;
    Sequence newest = 0;
    for (const std::size_t index : arrivals) {
      const Sequence sequence = kSequences.at(index);
      newest = std::max(newest, sequence);
      const Channel::Incoming packet{.sequence = sequence,
                                     .reordered = sequence < newest,
                                     .parity = index == 3 ? parity : ByteView()};
      if (const auto payload = reader.note(packet, index == 3 ? ByteView() : payloads.at(index)))
        rebuilt.emplace_back(payload->begin(), payload->end());
    }
    return rebuilt;
  }

  static constexpr std::array<Sequence, 4> kSequences{10, 11, 13, 14};
  std::array<Bytes, 3> payloads{Bytes{1, 2, 3}, Bytes(300, 0), Bytes{7}};
  Bytes parity;
};

TEST_F(ParityGroup, IsLaidOutAsTheSchemaSays) {
  ASSERT_EQ(parity.size(), 303);
  EXPECT_EQ(Bytes(parity.begin(), parity.begin() + 6), (Bytes{0b1101, 1, 3 ^ 44 ^ 1, 1 ^ 7, 2, 3}));
}

TEST_F(ParityGroup, RebuildsAnyOnePacketInWhateverOrderTheOthersCome) {
  std::array<std::size_t, 4> order{0, 1, 2, 3};
  do {
    const std::size_t lost = order[3];
    EXPECT_EQ(rebuilt_from(std::span(order).first(3)),
              lost == 3 ? std::vector<Bytes>() : std::vector<Bytes>(1, payloads.at(lost)));
    EXPECT_TRUE(rebuilt_from(std::span(order).first(2)).empty());
  } while (std::ranges::next_permutation(order).found);
}

TEST_F(ParityGroup, RebuildsNothingFromParityThatIsCutShortOrClaimsTooMuch) {
  const std::array<std::size_t, 3> arrivals{0, 1, 3};
  parity[1] = 0xFF;
  EXPECT_TRUE(rebuilt_from(arrivals).empty());
  parity.resize(2);
  EXPECT_TRUE(rebuilt_from(arrivals).empty());
}

TEST(Parity, IsLeftOutOnceItsGroupIsOutOfReach) {
  ParityWriter writer;
  writer.add(0, Bytes{1});
  EXPECT_TRUE(writer.finish(kParityReach + 1).empty());
  EXPECT_EQ(writer.members(), 0);
}

}  // namespace
}  // namespace posewire::net
