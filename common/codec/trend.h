// Extrapolation of a smooth quantity, such as a root or a parameter, from its last three changes.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

namespace posewire::codec {

// The next change is guessed to be none, the same as the last, or to go on growing as the last did.
// Whichever would have been nearest a frame ago is used, so the choice need not be sent.
struct Trend {
  using ByOrder = std::array<std::int64_t, 3>;

  ByOrder guesses() const { return {0, changes[0], 2 * changes[0] - changes[1]}; }
  ByOrder last_misses() const {
    const auto [last, second, third] = changes;
    return {std::abs(last), std::abs(last - second), std::abs(last - 2 * second + third)};
  }
  // The lowest order, of those that missed least.
  static std::size_t best_of(const ByOrder& misses) {
    return static_cast<std::size_t>(std::ranges::min_element(misses) - misses.begin());
  }

  std::array<std::int64_t, 3> changes{};  // The newest first.
};

}  // namespace posewire::codec
