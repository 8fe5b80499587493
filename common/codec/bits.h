// Bit streams, with the first bit in the highest place of the first byte.
#pragma once

#include <cstddef>
#include <cstdint>

#include "common/base/bytes.h"

namespace posewire::codec {

// Compilers make one load of this.
inline std::uint64_t big_endian_word(const std::uint8_t* at) {
  using Word = std::uint64_t;
  return Word{at[0]} << 56 | Word{at[1]} << 48 | Word{at[2]} << 40 | Word{at[3]} << 32 |
         Word{at[4]} << 24 | Word{at[5]} << 16 | Word{at[6]} << 8 | Word{at[7]};
}

// The caller sees to it that there is room for what is written, and 8 bytes more.
class BitWriter {
 public:
  explicit BitWriter(std::uint8_t* start) : start_(start), next_(start) {}

  // `count` is at most 56, and `bits` has no others set.
  void put(std::uint64_t bits, unsigned count) {
    pending_ = pending_ << count | bits;
    pending_count_ += count;
    const std::uint64_t word = pending_ << (63 - pending_count_) << 1;
    std::uint8_t* const next = next_;
    next_ += pending_count_ / 8;
    pending_count_ %= 8;
    // Compilers make one store of these.
    next[0] = static_cast<std::uint8_t>(word >> 56);
    next[1] = static_cast<std::uint8_t>(word >> 48);
    next[2] = static_cast<std::uint8_t>(word >> 40);
    next[3] = static_cast<std::uint8_t>(word >> 32);
    next[4] = static_cast<std::uint8_t>(word >> 24);
    next[5] = static_cast<std::uint8_t>(word >> 16);
    next[6] = static_cast<std::uint8_t>(word >> 8);
    next[7] = static_cast<std::uint8_t>(word);
  }

  // In bytes, of which the last is padded with zeros.
  std::size_t size() const {
    return static_cast<std::size_t>(next_ - start_) + (pending_count_ > 0 ? 1 : 0);
  }

 private:
  std::uint8_t* start_;
  std::uint8_t* next_;
  std::uint64_t pending_ = 0;
  unsigned pending_count_ = 0;
};

// Reads zeros past the end, so that the caller need only check once, with at_end().
class BitReader {
 public:
  explicit BitReader(ByteView bytes) : bytes_(bytes) {}

  // The next 57 bits or more, from the highest place down.
  std::uint64_t peek() const {
    const std::size_t first = position_ / 8;
    return (first + 8 <= bytes_.size() ? word_at(first) : tail_at(first)) << (position_ % 8);
  }

  void skip(unsigned count) { position_ += count; }

  // `count` is at most 57.
  std::uint64_t take(unsigned count) {
    const std::uint64_t bits = peek() >> 1 >> (63 - count);
    skip(count);
    return bits;
  }

  std::size_t bytes_read() const { return (position_ + 7) / 8; }  // With the last one's padding.

  // Whether exactly the padding of the last byte is left.
  bool at_end() const { return bytes_read() == bytes_.size() && peek() == 0; }

 private:
  std::uint64_t word_at(std::size_t first) const { return big_endian_word(bytes_.data() + first); }

  std::uint64_t tail_at(std::size_t first) const {
    if (first >= bytes_.size()) return 0;
    if (bytes_.size() >= 8) return word_at(bytes_.size() - 8) << 8 * (first + 8 - bytes_.size());
    std::uint64_t word = 0;
    for (std::size_t index = first; index < bytes_.size(); ++index) {
      word |= std::uint64_t{bytes_[index]} << (56 - 8 * (index - first));
    }
    return word;
  }

  ByteView bytes_;
  std::size_t position_ = 0;
};

}  // namespace posewire::codec
