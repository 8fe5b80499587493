#include "common/net/channel/ticks.h"

#include <algorithm>
#include <cstdlib>

#include "common/net/secure/counters.h"

namespace posewire::net {
namespace {

// Well inside the 8,192 either way that the low bits reach, as the two ends' references differ.
constexpr Tick kJump = 2048;

// Bounds what a peer can make us keep. Past it, ticks only become complete in larger steps.
constexpr std::size_t kMaxGoals = 256;

}  // namespace

bool TickSender::may_truncate(Tick tick, std::uint64_t sequence) {
  if (!reference_) reference_ = tick;
  if (std::abs(tick - *reference_) >= kJump) last_jump_ = sequence;
  return acked_until_ > last_jump_;
}

void TickSender::on_acked(Tick tick, std::uint64_t sequence) {
  if (sequence < acked_until_) return;
  reference_ = tick;
  acked_until_ = sequence + 1;
}

std::optional<Tick> TickReceiver::widen(std::uint64_t low, std::uint64_t sequence) const {
  if (!reference_ || sequence < last_jump_ || low >> kTickLowBits != 0) return std::nullopt;
  return widen_near(*reference_, low, kTickLowBits);
}

void TickReceiver::on_received(Tick tick, std::uint64_t sequence) {
  if (sequence < reference_sequence_) return;
  if (reference_ && std::abs(tick - *reference_) >= 2 * kJump) last_jump_ = sequence;
  reference_ = tick;
  reference_sequence_ = sequence;
}

void Completion::expect(Tick tick, std::uint64_t end) {
  if (through_ >= tick) return;
  // A goal is useless beside one that reaches as late a tick for no more bytes.
  const auto later = std::ranges::lower_bound(goals_, tick, {}, &Goal::tick);
  if (later != goals_.end() && later->end <= end) return;
  const auto last = later != goals_.end() && later->tick == tick ? later + 1 : later;
  const auto first = std::ranges::lower_bound(goals_.begin(), later, end, {}, &Goal::end);
  goals_.insert(goals_.erase(first, last), {tick, end});

  if (goals_.size() > kMaxGoals) thin_out();
}

// Drops the goal that leaves the smallest hole, so that a lasting backlog moves in even steps.
void Completion::thin_out() {
  const auto hole = [](auto goal) { return (goal + 1)->tick - (goal - 1)->tick; };
  auto least = goals_.begin() + 1;
  for (auto goal = least; goal + 1 != goals_.end(); ++goal) {
    if (hole(goal) < hole(least)) least = goal;
  }
  goals_.erase(least);
}

void Completion::advance(std::uint64_t received) {
  const auto unmet = std::ranges::upper_bound(goals_, received, {}, &Goal::end);
  if (unmet == goals_.begin()) return;
  through_ = (unmet - 1)->tick;
  goals_.erase(goals_.begin(), unmet);
}

}  // namespace posewire::net
