#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <optional>

namespace posewire::net {

// Which of the latest sequence numbers have been seen. It only ever subtracts them, so it is right
// up to 2^64 - 1.
class SequenceWindow {
 public:
  static constexpr std::uint64_t kSize = 512;

  std::optional<std::uint64_t> newest() const { return newest_; }

  bool contains(std::uint64_t sequence) const {
    return newest_ && sequence <= *newest_ && *newest_ - sequence < kSize &&
           seen_[sequence % kSize];
  }

  // False for one that was seen, or is too old to tell.
  bool is_fresh(std::uint64_t sequence) const {
    if (!newest_ || sequence > *newest_) return true;
    return *newest_ - sequence < kSize && !seen_[sequence % kSize];
  }

  // `sequence` must be fresh.
  void add(std::uint64_t sequence) {
    if (newest_ && sequence > *newest_) {
      const std::uint64_t advance = std::min(sequence - *newest_, kSize);
      for (std::uint64_t back = 1; back < advance; ++back) seen_[(sequence - back) % kSize] = false;
    }
    newest_ = std::max(newest_.value_or(0), sequence);
    seen_[sequence % kSize] = true;
  }

 private:
  std::optional<std::uint64_t> newest_;
  std::bitset<kSize> seen_;
};

}  // namespace posewire::net
