#include "common/codec/level.h"

#include <algorithm>
#include <array>
#include <cstddef>

namespace posewire::codec {

Level level_for(double tolerance) {
  // A rung that was stored in a float may have been rounded down.
  const double allowed = tolerance * (1 + 1e-7);
  Level level = kLevelCount - 1;
  while (level > 0 && !(tolerance_of(level) <= allowed)) --level;
  return level;
}

double tolerance_of(Level level) {
  static constexpr std::array<double, 8> kRungs{1, 1.5, 2, 2.5, 3, 4, 5, 7};
  static constexpr std::array<double, 5> kDivisors{10'000, 1000, 100, 10, 1};
  const std::size_t index = std::min<std::size_t>(level, kLevelCount - 1);
  return kRungs[index % kRungs.size()] / kDivisors[index / kRungs.size()];
}

}  // namespace posewire::codec
