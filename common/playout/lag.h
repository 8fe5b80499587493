// How far behind a viewer's display one character is shown. One that is sent less often than every
// tick must lag, to have two frames to move between. The server decides, and tells the viewer, so
// that it can later tell from the display's time alone what the viewer drew.
#pragma once

#include <algorithm>
#include <vector>

#include "common/base/time.h"

namespace posewire::playout {

// A longer gap is an outage, not a rate.
inline constexpr Duration kLongestLag = std::chrono::seconds(2);

struct LagChange {
  RoomTime start;  // On the display's clock.
  Duration from{0};
  Duration to{0};

  // The character's time runs three tenths fast or slow meanwhile, which passes for its own pace.
  Duration at(RoomTime display) const {
    const Duration slid = std::max(display - start, Duration(0)) * 3 / 10;
    return std::clamp(to, from - slid, from + slid);
  }
  bool operator==(const LagChange&) const = default;
};

class LagSchedule {
 public:
  void add(const LagChange& change) {
    constexpr std::size_t kMostChanges = 32;  // Far more than a history or a playout delay spans.
    if (changes_.size() == kMostChanges) changes_.erase(changes_.begin());
    changes_.push_back(change);
  }
  LagChange latest() const { return changes_.empty() ? LagChange() : changes_.back(); }

  Duration at(RoomTime display) const {
    if (changes_.empty()) return Duration(0);
    auto change = changes_.end() - 1;
    while (change != changes_.begin() && change->start > display) --change;
    return change->at(display);
  }

 private:
  std::vector<LagChange> changes_;
};

}  // namespace posewire::playout
