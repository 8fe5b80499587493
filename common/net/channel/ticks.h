// The tick that packets are stamped with: how it travels, and when its records are complete.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "common/base/time.h"

namespace posewire::net {

inline constexpr int kTickLowBits = 14;

// Decides whether the low bits of a tick will do.
class TickSender {
 public:
  bool may_truncate(Tick tick, std::uint64_t sequence);
  void on_acked(Tick tick, std::uint64_t sequence);

 private:
  std::optional<Tick> reference_;  // The newest acknowledged; before that, the first sent.
  std::uint64_t acked_until_ = 0;
  std::uint64_t last_jump_ = 0;  // The sequence number of the last tick far from the reference.
};

class TickReceiver {
 public:
  // Nothing if no whole tick came before, or if the tick has jumped since this packet was sent.
  std::optional<Tick> widen(std::uint64_t low, std::uint64_t sequence) const;
  void on_received(Tick tick, std::uint64_t sequence);

 private:
  std::optional<Tick> reference_;
  std::uint64_t reference_sequence_ = 0;
  std::uint64_t last_jump_ = 0;
};

// Follows the newest tick whose records have all arrived.
class Completion {
 public:
  // Learns that `tick` needs the records stream up to `end`.
  void expect(Tick tick, std::uint64_t end);
  void advance(std::uint64_t received);

  std::optional<Tick> through() const { return through_; }

 private:
  struct Goal {
    Tick tick = 0;
    std::uint64_t end = 0;
  };

  void thin_out();

  std::vector<Goal> goals_;  // Rising in both tick and end.
  std::optional<Tick> through_;
};

}  // namespace posewire::net
