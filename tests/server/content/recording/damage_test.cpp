// Files that are cut off, damaged, forged or from a later version.
#include <gmock/gmock.h>

#include <algorithm>

#include "tests/server/content/recording/play_through.h"
#include "tests/server/content/recording/show.h"
#include "tests/support/stage.h"

namespace posewire::recording {
namespace {

using testing::HasSubstr;

// Three seconds, at 5 ticks a second.
class Damage : public testing::Test {
 protected:
  Damage() {
    std::size_t end = kPreambleBytes;
    for (const Block& block : blocks) {
      end += seal(block)->size();
      if (block.kind == BlockKind::kSegment) last_tick_within[end] = static_cast<Tick>(block.last);
    }
  }

  // That of the last segment that ends within so many bytes.
  std::optional<Tick> last_whole_tick(std::size_t bytes) const {
    const auto later = last_tick_within.upper_bound(bytes);
    return later == last_tick_within.begin() ? std::nullopt
                                             : std::optional(std::prev(later)->second);
  }

  void expect_opens_up_to(std::size_t offset, Bytes bytes) const {
    Result<Replay> replay = Replay::from_bytes(std::move(bytes));
    ASSERT_EQ(replay ? std::optional(replay->last_tick()) : std::nullopt, last_whole_tick(offset))
        << "at byte " << offset;
    if (!replay) return;
    ASSERT_TRUE(replay->cut_short());
    if (offset % 64 == 0) {
      ASSERT_TRUE(show.matches_throughout(*replay)) << "at byte " << offset;
    }
  }

  Block& segment(int index) {
    return *std::ranges::find_if(blocks, [&](const Block& block) {
      return block.kind == BlockKind::kSegment && index-- == 0;
    });
  }

  Show show{2, 5};
  std::vector<Block> blocks = show.record(16);
  Bytes file = file_of(blocks);
  std::map<std::size_t, Tick> last_tick_within;
};

TEST_F(Damage, AFileCutOffAnywhereOpensUpToItsLastWholeBlock) {
  ASSERT_EQ(last_tick_within.size(), 3);
  for (std::size_t size = 0; size < file.size() && !HasFailure(); ++size) {
    const ByteView start = ByteView(file).first(size);
    expect_opens_up_to(size, {start.begin(), start.end()});
  }
}

TEST_F(Damage, AFlippedBitAnywhereEndsItBeforeThatBlock) {
  for (std::size_t offset = 0; offset < file.size() && !HasFailure(); ++offset) {
    Bytes damaged = file;
    damaged[offset] ^= static_cast<std::uint8_t>(1U << (offset % 8));
    expect_opens_up_to(offset, std::move(damaged));
  }
}

TEST_F(Damage, ZerosLeftByAPowerCutEndIt) {
  const auto [end, tick] = *last_tick_within.begin();
  std::ranges::fill(std::span(file).subspan(end), 0);
  const Replay replay = *Replay::from_bytes(file);
  EXPECT_EQ(replay.last_tick(), tick);
  EXPECT_EQ(replay.cut_short(),
            "the block at byte " + std::to_string(end) + " is damaged: its checksum is wrong");
}

TEST_F(Damage, ALaterVersionIsRefusedByName) {
  file[kSignature.size()] = 3;
  EXPECT_EQ(Replay::from_bytes(file).error().message,
            "recording: the recording is in version 3 of the format, and this build reads up to "
            "version 2");
}

TEST_F(Damage, BlocksOfALaterKindAreSkipped) {
  blocks.insert(blocks.begin() + 1, {.kind = BlockKind{99}, .content = {1, 2, 3}});
  Replay replay = *Replay::from_bytes(file_of(blocks));
  EXPECT_FALSE(replay.cut_short());
  EXPECT_TRUE(show.matches_throughout(replay));
}

TEST_F(Damage, AMissingSegmentOrAssetIsNamed) {
  std::vector<Block> without_clips = blocks;
  std::erase_if(without_clips, [](const Block& block) { return block.kind == BlockKind::kClip; });
  Replay replay = *Replay::from_bytes(file_of(without_clips));
  EXPECT_TRUE(test::fails_with(play_through(replay), "is not in the recording"));
  EXPECT_TRUE(replay.characters().empty());

  segment(1).kind = BlockKind{99};
  EXPECT_THAT(Replay::from_bytes(file_of(blocks))->cut_short().value(),
              HasSubstr("its ticks do not follow on"));
}

TEST_F(Damage, ALaterSegmentMustAddATick) {
  segment(1).last = segment(1).first;
  EXPECT_EQ(Replay::from_bytes(file_of(blocks))->last_tick(), last_tick_within.begin()->second);
  EXPECT_THAT(
      Replay::from_bytes(file_of(blocks))->cut_short().value(),
      HasSubstr("byte " + std::to_string(file_of({blocks.data(), &segment(1)}).size()) + " "));
}

TEST_F(Damage, OneBadSegmentLeavesTheOthersPlayable) {
  segment(1).content.pop_back();
  Replay replay = *Replay::from_bytes(file_of(blocks));
  EXPECT_TRUE(test::fails_with(replay.seek(replay.rate().time_of(7)), "malformed"));
  EXPECT_TRUE(show.matches(replay, 2));
  EXPECT_TRUE(show.matches(replay, 12));
}

TEST_F(Damage, ForgedContentWithGoodChecksumsIsPlayedOrRefusedInOneLine) {
  std::mt19937 random(1);
  std::array<int, 2> outcomes{};
  for (int round = 0; round < 600; ++round) {
    Block& block = segment(round % 3);
    const Bytes honest = block.content;
    for (int edits = 0; edits <= round % 4; ++edits) {
      block.content[random() % honest.size()] = static_cast<std::uint8_t>(random());
    }
    Replay replay = *Replay::from_bytes(file_of(blocks));
    const Status played = play_through(replay);
    ASSERT_TRUE(played || played.error().message.find('\n') == std::string::npos);
    ++outcomes.at(played ? 1 : 0);
    block.content = honest;
  }
  EXPECT_THAT(outcomes, testing::Each(testing::Gt(50)));
}

}  // namespace
}  // namespace posewire::recording
