// The framing of coded poses inside a packet. docs/protocol.md gives the layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "common/base/bytes.h"
#include "common/protocol/records.h"

namespace posewire::wire {

// The server codes only against a frame that is among the last so many it sent of a character, so
// a client need keep no more.
inline constexpr std::uint32_t kBaselineWindow = 64;

// Nor does it go back further than this from a chained frame, which names no acknowledged one. That
// spans a round trip of 300 ms at 30 ticks a second; over a longer one, a break costs a whole
// frame.
inline constexpr std::uint32_t kChainReach = 12;

// Live poses are always at this level: half a millimetre.
inline constexpr std::uint8_t kLivePoseLevel = 6;
// The server keeps a live pose's last kBaselineWindow frames, until it has heard none for this
// long.
inline constexpr Duration kLivePoseMemory = std::chrono::seconds(4);

// Which flags a connection's entries have.
enum class EntryFormat : std::uint8_t { kPlain = 1, kWithControls, kWithChains };

// One frame of one character, or a part of one.
struct PoseEntry {
  std::size_t size() const { return bytes.size() + in_betweens.size(); }  // Without its header.
  Slot slot = 0;
  bool still = false;     // The frame is the same as the character's previous one.
  bool controls = false;  // They start its bytes, or are the whole first of its parts.
  bool chained = false;   // Its baseline is the frame sent before it, which may not have come yet.
  std::uint32_t baseline_age = 0;  // Ticks back to when the baseline last held; 0 if there is none.
  std::uint8_t level = 0;          // These two are sent only when there is no baseline.
  std::uint8_t interval = 1;       // The ticks that are meant to pass between frames.
  std::uint8_t part = 0;
  std::uint8_t parts = 1;
  std::uint32_t delay = 0;  // Of a part: how many ticks before its packet's the frame is.
  ByteView bytes;
  ByteView in_betweens;  // Only with chains. With `bytes`, they are at most a part's size.
};

class EntryWriter {
 public:
  static constexpr std::size_t kUsualHeaderBytes = 4;

  explicit EntryWriter(EntryFormat format = EntryFormat::kPlain)
      : age_flag_bits_(static_cast<int>(format)) {}

  // Starts again. Live poses start with their time stamp.
  void clear();
  void add_stamp(RoomTime stamp);
  // Adds the entry unless the total would pass `limit` bytes.
  bool add(const PoseEntry& entry, std::size_t limit);

  // Fills up to `size` bytes, after which nothing may be added.
  bool can_pad() const { return age_flag_bits_ == static_cast<int>(EntryFormat::kWithChains); }
  void pad(std::size_t size);

  ByteView bytes() const { return bytes_; }

 private:
  Bytes bytes_;
  int age_flag_bits_;
  Slot next_slot_ = 0;
  std::uint64_t age_ = 0;  // With its flags.
};

class EntryReader {
 public:
  explicit EntryReader(ByteView bytes, EntryFormat format = EntryFormat::kPlain)
      : rest_(bytes), age_flag_bits_(static_cast<int>(format)) {}

  RoomTime read_stamp();
  // Nothing at the end, or from the first fault on.
  std::optional<PoseEntry> next();
  bool malformed() const { return malformed_; }

 private:
  bool has_chains() const { return age_flag_bits_ == static_cast<int>(EntryFormat::kWithChains); }
  std::uint64_t read_head(ByteView& in_betweens);
  std::uint64_t read_number(std::uint64_t most);
  std::uint8_t read_small(std::uint8_t least, std::uint8_t most);

  ByteView rest_;
  int age_flag_bits_;
  Slot next_slot_ = 0;
  std::uint64_t age_ = 0;  // With its flags.
  bool malformed_ = false;
};

}  // namespace posewire::wire
