// A range coder for symbols, with plain bits beside it.
//
// The message is one big-endian number. Its high end is a fraction that lies within the range that
// the symbols narrowed down. Its low end holds the plain bits, the first of them lowest. So plain
// bits need no arithmetic, and the two ends share a byte where they meet.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "common/codec/bits.h"
#include "common/codec/v1/frame_reader.h"
#include "common/codec/v1/parts.h"
#include "common/codec/v2/frequencies.h"

namespace posewire::codec {

// By how many bits a range must be shifted to fill its top byte again: 0, 8 or 16.
inline unsigned refill_bits(std::uint32_t range) {
  return static_cast<unsigned>(std::countl_zero(range)) & ~7U;
}

// A Sink for FrameWriter.
class RangeEncoder {
 public:
  struct Buffers {
    std::array<std::uint16_t, kPartBufferBytes> digits;  // Bytes, each with a carry still to make.
    std::array<std::uint8_t, kPartBufferBytes> bytes;    // Filled from the end.
  };

  RangeEncoder(const Frequencies& frequencies, Buffers& buffers, std::size_t limit)
      : frequencies_(frequencies), buffers_(buffers), limit_(limit) {}

  void put(std::size_t context, std::size_t symbol, std::uint64_t bits, unsigned count) {
    const auto [start, size] = frequencies_.interval(context, symbol);
    const std::uint32_t slot = range_ >> Frequencies::kBits;
    low_ += std::uint64_t{slot} * start;
    range_ = slot * size;

    // Both digits are stored whether or not they are due, since a branch would be mispredicted.
    const unsigned shift = refill_bits(range_);
    buffers_.digits[digits_] = static_cast<std::uint16_t>(low_ >> 24);
    buffers_.digits[digits_ + 1] = static_cast<std::uint8_t>(low_ >> 16);
    digits_ += shift / 8;
    low_ = shift == 0 ? low_ : static_cast<std::uint32_t>(low_ << shift);
    range_ <<= shift;
    put(bits, count);
  }

  // `count` is at most 56, and `bits` has no others set.
  void put(std::uint64_t bits, unsigned count) {
    if (pending_count_ + count >= 64) flush();
    pending_ |= bits << pending_count_;
    pending_count_ += count;
  }

  bool full() const { return digits_ + plain_ + pending_count_ / 8 + 2 > limit_; }

  // At least one byte, since none would mean that nothing changed.
  ByteView finish() {
    flush();
    unsigned free_bits = (8 - pending_count_) % 8;
    if (free_bits != 0) push(pending_);

    // What a decoder will find after the last digit is fixed by the plain bits, but for the free
    // bits before them. If no choice of those lands within the range, one more byte is sure to.
    std::uint64_t code = least_code(free_bits);
    if (code >= low_ + range_ || digits_ + plain_ == 0) {
      push(0);
      code = least_code(free_bits += 8);
    }
    for (std::size_t index = 0; 8 * index < free_bits; ++index)
      written()[index] = static_cast<std::uint8_t>(code >> (24 - 8 * index));
    for (std::uint64_t carry = code >> 32; digits_ > 0; carry >>= 8) {
      carry += buffers_.digits[--digits_];
      push(carry);
    }
    return written();
  }

 private:
  std::span<std::uint8_t> written() { return std::span(buffers_.bytes).last(plain_); }
  void push(std::uint64_t byte) {
    buffers_.bytes[kPartBufferBytes - ++plain_] = static_cast<std::uint8_t>(byte);
  }
  void flush() {
    for (; pending_count_ >= 8; pending_count_ -= 8, pending_ >>= 8) push(pending_);
  }

  // The least from `low_` up that differs from the next four bytes only in their first bits.
  std::uint64_t least_code(unsigned free_bits) {
    std::uint64_t fixed = 0;
    for (std::size_t index = 0; index < 4; ++index)
      fixed = fixed << 8 | (index < plain_ ? written()[index] : 0U);
    return low_ + ((fixed - low_) & ((std::uint64_t{1} << (32 - free_bits)) - 1));
  }

  const Frequencies& frequencies_;
  Buffers& buffers_;
  std::size_t limit_;
  std::uint64_t low_ = 0;
  std::uint32_t range_ = ~std::uint32_t{0};
  std::size_t digits_ = 0;
  std::size_t plain_ = 0;  // Whole bytes.
  std::uint64_t pending_ = 0;
  unsigned pending_count_ = 0;
};

// A Source for FrameReader. It reads zeros beyond either end.
class RangeDecoder {
 public:
  static constexpr std::size_t kMargin = 8;
  using Buffer = std::array<std::uint8_t, kMaxPartBytes + 2 * kMargin>;

  // `bytes` are at most kMaxPartBytes.
  RangeDecoder(const Frequencies& frequencies, Buffer& buffer, ByteView bytes)
      : frequencies_(frequencies), start_(buffer.data() + kMargin), size_(bytes.size()) {
    std::fill_n(std::ranges::copy(bytes, std::fill_n(buffer.data(), kMargin, 0)).out, kMargin, 0);
    offset_ = static_cast<std::uint32_t>(big_endian_word(start_) >> 32);
  }

  unsigned symbol(std::size_t context) {
    const std::uint32_t slot = range_ >> Frequencies::kBits;
    const unsigned symbol =
        frequencies_.symbol_at(context, std::min(offset_ / slot, (1U << Frequencies::kBits) - 1));
    const auto [start, size] = frequencies_.interval(context, symbol);
    range_ = slot * size;

    const unsigned shift = refill_bits(range_);
    const std::uint64_t next = big_endian_word(start_ + std::min(digits_, size_)) >> 32;
    offset_ = static_cast<std::uint32_t>(
        (std::uint64_t{offset_ - slot * start} << 32 | next) << shift >> 32);
    range_ <<= shift;
    digits_ += shift / 8;
    return symbol;
  }

  SizedBits sized_bits(std::size_t context) {
    const unsigned size = symbol(context);
    return {size, take(size == kLongNumber ? 0 : size)};
  }

  // `count` is at most 56.
  std::uint64_t take(unsigned count) {
    const std::uint8_t* end = start_ + size_ - std::min(plain_bits_ / 8, size_);
    const std::uint64_t bits = big_endian_word(end - 8) >> (plain_bits_ % 8);
    plain_bits_ += count;
    return bits & ((std::uint64_t{1} << count) - 1);
  }

  // The digits and the plain bits make up the message, with at most one byte between them.
  bool is_sound() const {
    const std::size_t needed = digits_ - 4 + (plain_bits_ + 7) / 8;
    return size_ == needed || size_ == needed + 1;
  }

 private:
  const Frequencies& frequencies_;
  const std::uint8_t* start_;
  std::size_t size_;
  std::uint32_t offset_ = 0;  // Of the message within the range.
  std::uint32_t range_ = ~std::uint32_t{0};
  std::size_t digits_ = 4;
  std::size_t plain_bits_ = 0;
};

}  // namespace posewire::codec
