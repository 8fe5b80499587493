#include "server/replication/interest/headcount.h"

#include <algorithm>
#include <utility>

namespace posewire::replication {

void Headcount::review(const Outbox& outbox, std::size_t following) {
  const std::uint64_t made =
      outbox.queued().records - std::exchange(queued_, outbox.queued().records);
  const std::uint64_t carried = outbox.sent().records - std::exchange(sent_, outbox.sent().records);

  // A wave of spawns makes a backlog once, and an outage passes. Neither is worth losing events
  // for.
  constexpr int kPatience = 2;
  const bool falls_behind = made > carried && outbox.unsent() > carried && !outbox.is_unheard();
  seconds_behind_ = falls_behind ? seconds_behind_ + 1 : 0;
  if (seconds_behind_ >= kPatience) {
    // Half of what the link could just carry, so that the backlog clears as fast as it can be read.
    // The last one goes only if it is too much by itself.
    most_ = std::max<std::size_t>(following * carried / made / 2, following > 1 ? 1 : 0);
    seconds_behind_ = 0;
  } else if (most_ != kAny && outbox.unsent() == 0) {
    constexpr std::size_t kGrowthDivisor = 16;  // It doubles in about ten seconds.
    most_ = following < most_ / 2 ? kAny : most_ + most_ / kGrowthDivisor + 1;
  }
}

}  // namespace posewire::replication
