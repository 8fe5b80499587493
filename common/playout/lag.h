// How far behind a viewer's display one character is shown. One that is sent less often than every
// tick must lag, to have two frames to move between. The server decides, and tells the viewer, so
// that it can later tell from the display's time alone what the viewer drew.
#pragma once

#include <algorithm>
#include <optional>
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
    if (earlier_.size() == kMostChanges) earlier_.erase(earlier_.begin());
    if (latest_) earlier_.push_back(*latest_);
    latest_ = change;
  }
  LagChange latest() const { return latest_.value_or(LagChange()); }

  Duration at(RoomTime display) const {
    if (earlier_.empty() || latest().start <= display) return latest().at(display);
    auto change = earlier_.end() - 1;
    while (change != earlier_.begin() && change->start > display) --change;
    return change->at(display);
  }

 private:
  // It is apart, since most questions are of it, and it is often the only one.
  std::optional<LagChange> latest_;
  std::vector<LagChange> earlier_;
};

}  // namespace posewire::playout
