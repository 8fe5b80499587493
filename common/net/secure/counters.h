// Counters are 64 bits wide at both ends, and only their low bits travel.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>

namespace posewire::net {

constexpr std::uint64_t low_bits(std::uint64_t value, int bits) {
  return value & ((std::uint64_t{1} << bits) - 1);
}

// The first number from `floor` up that ends in these bits.
constexpr std::int64_t widen_from(std::int64_t floor, std::uint64_t low, int bits) {
  return floor + static_cast<std::int64_t>(low_bits(low - static_cast<std::uint64_t>(floor), bits));
}

// The number nearest to `reference` that ends in these bits.
constexpr std::int64_t widen_near(std::int64_t reference, std::uint64_t low, int bits) {
  return widen_from(reference - (std::int64_t{1} << (bits - 1)), low, bits);
}

// Enough low bits of `value` to tell it from `others` neighbours, below a 1 bit that marks their
// count. That count is one that fills a varint's last byte.
constexpr std::uint64_t mark(std::uint64_t value, std::uint64_t others) {
  int bits = 6;
  while (bits < 62 && others >> bits != 0) bits += 7;
  return std::uint64_t{1} << bits | low_bits(value, bits);
}

// How many bits a marked number holds.
constexpr std::optional<int> marked_bits(std::uint64_t marked) {
  const int bits = 63 - std::countl_zero(marked);
  if (bits < 6 || bits > 62) return std::nullopt;
  return bits;
}

}  // namespace posewire::net
