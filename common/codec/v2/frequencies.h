#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "common/codec/v1/tables.h"

namespace posewire::codec {

// How likely each symbol is in each context of a chained frame. Immutable, so threads may share it.
class Frequencies {
 public:
  static constexpr unsigned kBits = 15;  // A context's symbols share out two to this many slots.
  static const std::size_t kBytes;

  struct Interval {
    unsigned start;
    unsigned size;
  };

  static const Frequencies& built_in();
  static Result<Frequencies> parse(ByteView bytes);
  // From how often each symbol was seen, given for every context. Any symbol stays possible.
  static Result<Frequencies> train(std::span<const Tables::Counts> counts);
  // What parse() reads.
  ByteView bytes() const { return bytes_; }

  Interval interval(std::size_t context, std::size_t symbol) const {
    const auto& starts = contexts_[context].starts;
    return {starts[symbol], static_cast<unsigned>(starts[symbol + 1] - starts[symbol])};
  }
  unsigned symbol_at(std::size_t context, unsigned slot) const {
    const auto& [starts, hints] = contexts_[context];
    unsigned symbol = hints[slot >> (kBits - kHintBits)];
    while (starts[symbol + 1] <= slot) ++symbol;
    return symbol;
  }

 private:
  static constexpr unsigned kHintBits = 8;

  struct Context {
    std::array<std::uint16_t, Tables::kSymbols + 1> starts;
    std::array<std::uint8_t, 1 << kHintBits> hints;  // The first symbol of each run of slots.
  };

  Frequencies() = default;

  Bytes bytes_;
  std::vector<Context> contexts_;
};

}  // namespace posewire::codec
