#pragma once

#include <posewire/result.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "common/base/bytes.h"

namespace posewire::codec {

// Names the lattice and the bitstream. New tables do not change it.
inline constexpr std::uint32_t kCodecId = 1;

// A canonical Huffman code for each context of the bitstream. Immutable, so threads may share it.
class Tables {
 public:
  static constexpr std::size_t kSymbols = 26;
  static constexpr unsigned kLongestCode = 15;
  using Counts = std::array<std::uint64_t, kSymbols>;

  struct Code {
    std::uint16_t bits;
    std::uint8_t length;
  };
  struct Match {
    std::uint8_t symbol;
    std::uint8_t length;
  };

  static const Tables& built_in();
  static Result<Tables> parse(ByteView bytes);
  // The best codes for how often each symbol was seen, given for every context. Any symbol stays
  // possible.
  static Result<Tables> train(std::span<const Counts> counts);

  // What parse() reads.
  ByteView bytes() const { return bytes_; }

  Code code(std::size_t context, std::size_t symbol) const {
    return codes_[context * kSymbols + symbol];
  }

  // The code that `bits` start with, from the highest place down. There always is one.
  Match match(std::size_t context, std::uint64_t bits) const {
    const Match found = short_codes_[context << kShortCode | bits >> (64 - kShortCode)];
    return found.length != 0 ? found : match_long(context, bits);
  }

 private:
  static constexpr unsigned kShortCode = 7;

  Tables() = default;
  bool add_context(ByteView lengths);
  Match match_long(std::size_t context, std::uint64_t bits) const;

  Bytes bytes_;
  std::vector<Code> codes_;
  std::vector<Match> short_codes_;
};

}  // namespace posewire::codec
