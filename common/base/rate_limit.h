#pragma once

#include <algorithm>
#include <optional>

#include "common/base/time.h"

namespace posewire {

// A token bucket. It allows a steady rate, and a burst of some seconds' worth.
class RateLimit {
 public:
  explicit RateLimit(double per_second, double burst_seconds = 1)
      : per_second_(per_second), burst_(per_second * burst_seconds), credit_(burst_) {}

  // `reserve` is the share of a burst that must be left over, for something more urgent.
  bool take(Instant now, double amount = 1, double reserve = 0) {
    if (credit_at(now) < amount + reserve * burst_) return false;
    credit_ -= amount;
    return true;
  }

  // For a cost that cannot be refused, or is known only afterwards. A debt is at most one burst.
  void spend(Instant now, double amount) { credit_ = std::max(credit_at(now) - amount, -burst_); }

 private:
  double credit_at(Instant now) {
    const Instant before = asked_at_.value_or(now);
    asked_at_ = std::max(before, now);
    return credit_ = std::min(burst_, credit_ + to_seconds(*asked_at_ - before) * per_second_);
  }

  double per_second_;
  double burst_;
  double credit_;
  std::optional<Instant> asked_at_;
};

}  // namespace posewire
