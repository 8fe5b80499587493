#include "common/codec/v1/tables.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "common/base/error.h"
#include "common/codec/v1/syntax.h"

namespace posewire::codec {
namespace {

constexpr std::size_t kContextBytes = Tables::kSymbols / 2;  // A length in each half of a byte.

using Lengths = std::array<std::uint8_t, Tables::kSymbols>;

Lengths huffman_lengths(Tables::Counts weights) {
  Lengths lengths{};
  std::array<std::size_t, Tables::kSymbols> tree_of{};
  std::iota(tree_of.begin(), tree_of.end(), std::size_t{0});
  std::vector<std::size_t> trees(tree_of.begin(), tree_of.end());
  while (trees.size() > 1) {
    std::ranges::sort(trees, std::greater{},
                      [&](std::size_t tree) { return std::pair(weights[tree], ~tree); });
    const std::size_t lightest = trees.back();
    trees.pop_back();
    weights[trees.back()] += weights[lightest];
    for (std::size_t symbol = 0; symbol < Tables::kSymbols; ++symbol) {
      if (tree_of[symbol] == lightest) tree_of[symbol] = trees.back();
      if (tree_of[symbol] == trees.back()) ++lengths[symbol];
    }
  }
  return lengths;
}

// Raises the rarest symbols until no code is too long.
Lengths limited_lengths(Tables::Counts counts) {
  for (std::uint64_t least = 1;; least *= 2) {
    for (std::uint64_t& count : counts) count = std::max(count, least);
    const Lengths lengths = huffman_lengths(counts);
    if (std::ranges::max(lengths) <= Tables::kLongestCode) return lengths;
  }
}

}  // namespace

const Tables& Tables::built_in() {
  static constexpr std::array<std::uint8_t, 1 + context::kCount * kContextBytes> kTrained{
#include "common/codec/v1/trained_tables.inc"
  };
  static const Tables tables = *parse(kTrained);
  return tables;
}

Result<Tables> Tables::parse(ByteView bytes) {
  if (bytes.empty()) return invalid("the entropy tables are empty");
  if (bytes[0] != kCodecId) {
    return invalid("the entropy tables are for codec {}, not {}", bytes[0], kCodecId);
  }
  if (constexpr std::size_t kSize = 1 + context::kCount * kContextBytes; bytes.size() != kSize) {
    return invalid("the entropy tables have {} bytes, not {}", bytes.size(), kSize);
  }
  Tables tables;
  tables.bytes_.assign(bytes.begin(), bytes.end());
  for (std::size_t index = 0; index < context::kCount; ++index) {
    if (!tables.add_context(bytes.subspan(1 + index * kContextBytes, kContextBytes))) {
      return invalid("entropy table {} is not a complete prefix code", index);
    }
  }
  return tables;
}

Result<Tables> Tables::train(std::span<const Counts> counts) {
  Bytes bytes{kCodecId};
  for (const Counts& context : counts) {
    const Lengths lengths = limited_lengths(context);
    for (std::size_t symbol = 0; symbol < kSymbols; symbol += 2) {
      bytes.push_back(static_cast<std::uint8_t>(lengths[symbol] << 4 | lengths[symbol + 1]));
    }
  }
  return parse(bytes);
}

bool Tables::add_context(ByteView lengths) {
  std::array<Code, kSymbols> codes{};
  std::array<Match, std::size_t{1} << kShortCode> matches{};
  std::size_t assigned = 0;
  unsigned next = 0;
  for (std::uint8_t length = 1; length <= kLongestCode; ++length) {
    next *= 2;
    for (std::size_t symbol = 0; symbol < kSymbols; ++symbol) {
      if ((lengths[symbol / 2] >> (symbol % 2 == 0 ? 4 : 0) & 15) != length) continue;
      if (next >> length != 0) return false;
      if (length <= kShortCode) {
        const unsigned spare = kShortCode - length;
        std::fill_n(&matches[next << spare], 1U << spare,
                    Match{static_cast<std::uint8_t>(symbol), length});
      }
      codes[symbol] = {static_cast<std::uint16_t>(next++), length};
      ++assigned;
    }
  }
  codes_.insert(codes_.end(), codes.begin(), codes.end());
  short_codes_.insert(short_codes_.end(), matches.begin(), matches.end());
  return assigned == kSymbols && next == 1U << kLongestCode;
}

Tables::Match Tables::match_long(std::size_t context, std::uint64_t bits) const {
  // The code is complete, so the search ends.
  for (std::uint8_t symbol = 0;; ++symbol) {
    const Code candidate = code(context, symbol);
    if (bits >> (64 - candidate.length) == candidate.bits) return {symbol, candidate.length};
  }
}

}  // namespace posewire::codec
