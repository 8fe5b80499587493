#include "common/protocol/pose_entries.h"

#include <algorithm>
#include <limits>

#include "common/codec/pose_codec.h"

namespace posewire::wire {
namespace {

// The low bits of an entry's first number; the rest is its length.
constexpr std::uint64_t kSlotFollows = 1;
constexpr std::uint64_t kAgeFollows = 2;
constexpr std::uint64_t kStill = 4;
constexpr int kFlagBits = 3;

// A first number above this is no entry's. Less this, it is the length of the next's in-betweens.
constexpr std::uint64_t kInBetweensFollow = (codec::kMaxPartBytes + 1) << kFlagBits;
// A number that never ends.
constexpr std::uint8_t kPadding = 0x80;

// The low bits of its age. There are as many as the connection's EntryFormat says.
constexpr std::uint64_t kSplit = 1;
constexpr std::uint64_t kHasControls = 2;
constexpr std::uint64_t kChained = 4;

constexpr std::uint64_t kOldest = std::numeric_limits<std::uint32_t>::max();

void put_number(std::uint64_t number, Bytes& out) {
  for (; number >= 0x80; number >>= 7) out.push_back(static_cast<std::uint8_t>(number | 0x80));
  out.push_back(static_cast<std::uint8_t>(number));
}

}  // namespace

void EntryWriter::clear() {
  bytes_.clear();
  next_slot_ = 0;
  age_ = 0;
}

void EntryWriter::add_stamp(RoomTime stamp) {
  const auto microseconds = std::chrono::floor<std::chrono::microseconds>(stamp.time_since_epoch());
  put_number(static_cast<std::uint64_t>(microseconds.count()), bytes_);
}

bool EntryWriter::add(const PoseEntry& entry, std::size_t limit) {
  const std::size_t start = bytes_.size();
  const bool split = entry.parts > 1;
  const bool slot_follows = entry.slot != next_slot_;
  const std::uint64_t age = std::uint64_t{entry.baseline_age} << age_flag_bits_ |
                            (entry.chained ? kChained : 0) | (entry.controls ? kHasControls : 0);
  const bool age_follows = age != age_ || split;
  if (!entry.in_betweens.empty()) {
    put_number(kInBetweensFollow + entry.in_betweens.size(), bytes_);
    bytes_.insert(bytes_.end(), entry.in_betweens.begin(), entry.in_betweens.end());
  }
  put_number(entry.bytes.size() << kFlagBits | (entry.still ? kStill : 0) |
                 (age_follows ? kAgeFollows : 0) | (slot_follows ? kSlotFollows : 0),
             bytes_);
  if (slot_follows) put_number((entry.slot + kSlotCount - next_slot_) % kSlotCount, bytes_);
  if (age_follows) put_number(age | (split ? kSplit : 0), bytes_);
  if (entry.baseline_age == 0) {
    put_number(entry.level, bytes_);
    put_number(entry.interval, bytes_);
  }
  if (split) {
    put_number(entry.parts, bytes_);
    put_number(entry.part, bytes_);
    put_number(entry.delay, bytes_);
  }
  if (bytes_.size() + entry.bytes.size() > limit) {
    bytes_.resize(start);
    return false;
  }
  bytes_.insert(bytes_.end(), entry.bytes.begin(), entry.bytes.end());
  next_slot_ = (entry.slot + 1) % kSlotCount;
  age_ = age;
  return true;
}

void EntryWriter::pad(std::size_t size) {
  bytes_.resize(size, kPadding);
}

std::uint64_t EntryReader::read_head(ByteView& in_betweens) {
  const std::uint64_t first =
      read_number(kInBetweensFollow + (has_chains() ? codec::kMaxPartBytes : 0));
  if (first <= kInBetweensFollow) return first;
  in_betweens = rest_.first(std::min<std::size_t>(first - kInBetweensFollow, rest_.size()));
  rest_ = rest_.subspan(in_betweens.size());
  return read_number(kInBetweensFollow);
}

std::uint64_t EntryReader::read_number(std::uint64_t most) {
  std::uint64_t number = 0;
  for (int shift = 0; shift < 63 && !rest_.empty(); shift += 7) {
    const std::uint8_t byte = rest_.front();
    rest_ = rest_.subspan(1);
    number |= std::uint64_t{byte & 0x7FU} << shift;
    if (number > most) break;
    if (byte < 0x80) return number;
  }
  malformed_ = true;
  return 0;
}

std::uint8_t EntryReader::read_small(std::uint8_t least, std::uint8_t most) {
  const auto number = static_cast<std::uint8_t>(read_number(most));
  if (number < least) malformed_ = true;
  return number;
}

RoomTime EntryReader::read_stamp() {
  constexpr std::uint64_t kThirtyYears = std::uint64_t{1} << 50;
  return RoomTime(std::chrono::microseconds(read_number(kThirtyYears)));
}

std::optional<PoseEntry> EntryReader::next() {
  if (rest_.empty() || malformed_) return std::nullopt;
  if (has_chains() &&
      std::ranges::all_of(rest_, [](std::uint8_t byte) { return byte == kPadding; }))
    return std::nullopt;
  PoseEntry entry{.slot = next_slot_};
  const std::uint64_t head = read_head(entry.in_betweens);
  entry.still = (head & kStill) != 0;
  if ((head & kSlotFollows) != 0) {
    entry.slot = static_cast<Slot>((next_slot_ + read_number(kSlotCount)) % kSlotCount);
  }
  bool split = false;
  if ((head & kAgeFollows) != 0) {
    age_ = read_number(((kOldest + 1) << age_flag_bits_) - 1);
    split = (age_ & kSplit) != 0;
  }
  const std::uint64_t flags = age_ & ((1U << age_flag_bits_) - 1);
  entry.controls = (flags & kHasControls) != 0;
  entry.chained = (flags & kChained) != 0;
  entry.baseline_age = static_cast<std::uint32_t>(age_ >> age_flag_bits_);
  if (entry.baseline_age == 0) {
    if (entry.chained) malformed_ = true;
    entry.level = read_small(0, codec::kLevelCount - 1);
    entry.interval = read_small(1, TickRate::kMax);
  }
  if (split) {
    entry.parts = read_small(2, codec::kMaxParts);
    entry.part = read_small(0, static_cast<std::uint8_t>(entry.parts - 1));
    entry.delay = static_cast<std::uint32_t>(read_number(kOldest));
  }
  const std::size_t length = head >> kFlagBits;
  if (length > rest_.size()) malformed_ = true;
  if (malformed_) return std::nullopt;
  entry.bytes = rest_.first(length);
  rest_ = rest_.subspan(length);
  next_slot_ = (entry.slot + 1) % kSlotCount;
  return entry;
}

}  // namespace posewire::wire
