#pragma once

#include <cstddef>
#include <limits>

#include "server/replication/delivery/outbox.h"

namespace posewire::replication {

// How many characters one viewer can afford to follow.
//
// Poses bend to any budget, but plays and stops must all arrive. A viewer that cannot take them as
// fast as they are made would fall ever further behind, so it is shown fewer characters instead.
class Headcount {
 public:
  // Call once a second, with the number that it follows.
  void review(const Outbox& outbox, std::size_t following);

  std::size_t most() const { return most_; }

 private:
  static constexpr std::size_t kAny = std::numeric_limits<std::size_t>::max();

  std::size_t most_ = kAny;
  std::uint64_t queued_ = 0;  // Where the records stood at the last review.
  std::uint64_t sent_ = 0;
  int seconds_behind_ = 0;
};

}  // namespace posewire::replication
