#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>

#include "common/base/time.h"

namespace posewire::replication {

// For how many of a viewer's characters in-betweens are fitted in a tick.
//
// Fitting them is dear, in step with their bytes, and a viewer chooses how many it needs. So it may
// have only so many bytes, and when it would take more, fewer of its characters are given any.
class InBetweenQuota {
 public:
  // A viewer that asks for more must work its way up to it.
  void restart() { characters_ = kFirstCharacters; }

  std::size_t characters_at(Tick tick) const {
    return tick - kLeanTicks > last_shortage_ ? characters_ : 0;
  }

  // They are of no use to a viewer that misses frames, and would cost it more of them.
  void note_shortage(Tick tick) { last_shortage_ = tick; }

  void note_fitted(std::size_t characters, std::size_t bytes) {
    if (characters == 0) return;
    const std::size_t affordable = characters * kMostBytes / std::max<std::size_t>(bytes, 1);
    characters_ = std::clamp<std::size_t>(affordable, 1, std::max(2 * characters, characters_));
  }

 private:
  static constexpr Tick kLeanTicks = 15;
  static constexpr std::size_t kFirstCharacters = 32;
  // About a millisecond's work. At the default tolerance, it serves 300 characters in a fight.
  static constexpr std::size_t kMostBytes = 2048;

  std::size_t characters_ = kFirstCharacters;
  Tick last_shortage_ = std::numeric_limits<Tick>::min();
};

}  // namespace posewire::replication
