#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "common/codec/pose_codec.h"
#include "common/protocol/pose_entries.h"

namespace posewire::sdk {

// One character's chained entries that have come before the frame that they follow.
class EarlyEntries {
 public:
  struct Early {
    Tick tick = 0;
    wire::PoseEntry entry;
    Bytes bytes;
  };

  void hold(const wire::PoseEntry& entry, Tick tick) {
    if (count_ == kMost) release(*std::ranges::min_element(held(), {}, &Early::tick));
    if (count_ == slots_.size()) slots_.emplace_back();
    Early& early = slots_[count_++];
    early.tick = tick;
    early.entry = entry;
    early.bytes.assign(entry.bytes.begin(), entry.bytes.end());
    early.entry.bytes = early.bytes;
    early.entry.in_betweens = {};
  }

  // Takes out one that follows the frame of that tick. It is valid until the next call.
  const Early* take_after(Tick tick) {
    const auto found = std::ranges::find(
        held(), tick, [](const Early& early) { return early.tick - early.entry.baseline_age; });
    return found == held().end() ? nullptr : &release(*found);
  }

  void forget_before(Tick tick) {
    for (std::size_t index = count_; index-- > 0;) {
      if (slots_[index].tick < tick) release(slots_[index]);
    }
  }

 private:
  // A server has no more than this unconfirmed, and ends a chain with a frame of many parts.
  static constexpr std::size_t kMost = wire::kBaselineWindow + codec::kMaxParts;

  std::span<Early> held() { return std::span(slots_).first(count_); }
  // Its buffer stays, for the next.
  Early& release(Early& early) {
    std::swap(early, slots_[--count_]);
    return slots_[count_];
  }

  std::vector<Early> slots_;
  std::size_t count_ = 0;
};

}  // namespace posewire::sdk
