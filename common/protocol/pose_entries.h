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

// Live poses are always at this level: half a millimetre.
inline constexpr std::uint8_t kLivePoseLevel = 6;

// One frame of one character, or a part of one.
struct PoseEntry {
  Slot slot = 0;
  bool still = false;              // The frame is the same as the character's previous one.
  bool controls = false;           // They start its bytes, or are the whole first of its parts.
  std::uint32_t baseline_age = 0;  // Ticks back to when the baseline last held; 0 if there is none.
  std::uint8_t level = 0;          // These two are sent only when there is no baseline.
  std::uint8_t interval = 1;       // The ticks that are meant to pass between frames.
  std::uint8_t part = 0;
  std::uint8_t parts = 1;
  std::uint32_t delay = 0;  // Of a part: how many ticks before its packet's the frame is.
  ByteView bytes;
};

class EntryWriter {
 public:
  static constexpr std::size_t kUsualHeaderBytes = 4;

  // Call before the first entry, on a connection that has agreed to them.
  void allow_controls() { age_flag_bits_ = 2; }

  // Starts again. Live poses start with their time stamp.
  void clear();
  void add_stamp(RoomTime stamp);
  // Adds the entry unless the total would pass `limit` bytes.
  bool add(const PoseEntry& entry, std::size_t limit);

  ByteView bytes() const { return bytes_; }

 private:
  Bytes bytes_;
  int age_flag_bits_ = 1;
  Slot next_slot_ = 0;
  std::uint32_t age_ = 0;
  bool controls_ = false;
};

class EntryReader {
 public:
  explicit EntryReader(ByteView bytes, bool allow_controls = false)
      : rest_(bytes), age_flag_bits_(allow_controls ? 2 : 1) {}

  RoomTime read_stamp();
  // Nothing at the end, or from the first fault on.
  std::optional<PoseEntry> next();
  bool malformed() const { return malformed_; }

 private:
  std::uint64_t read_number(std::uint64_t most);
  std::uint8_t read_small(std::uint8_t least, std::uint8_t most);

  ByteView rest_;
  int age_flag_bits_;
  Slot next_slot_ = 0;
  std::uint32_t age_ = 0;
  bool controls_ = false;
  bool malformed_ = false;
};

}  // namespace posewire::wire
