#pragma once

#include <algorithm>
#include <optional>

#include "common/base/time.h"

namespace posewire::host {

// Allows a steady rate, and a burst of one second's worth.
class RateLimit {
 public:
  explicit RateLimit(double per_second) : per_second_(per_second), credit_(per_second) {}

  bool take(Instant now, double amount = 1) {
    const double earned = to_seconds(now - asked_at_.value_or(now)) * per_second_;
    credit_ = std::min(per_second_, credit_ + std::max(earned, 0.0));
    asked_at_ = now;
    if (credit_ < amount) return false;
    credit_ -= amount;
    return true;
  }

 private:
  double per_second_;
  double credit_;
  std::optional<Instant> asked_at_;
};

}  // namespace posewire::host
