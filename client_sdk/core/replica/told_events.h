#pragma once

#include <utility>
#include <vector>

#include "common/protocol/character_changes.h"

namespace posewire::sdk {

// The events of the ticks for which the server has listed them, until they are due.
class ToldEvents {
 public:
  Status add(Tick tick, std::vector<wire::ToldEvent> events);

  // Replaces `out` with a tick's events: those that were told, or else those that can be worked
  // out. Ticks must be asked for in order.
  void find(const state::Timeline& timeline, TickRate rate, Tick tick,
            std::vector<state::TrackEvent>& out);

  void timeline_changed() { quiet_until_ = RoomTime::min(); }

 private:
  std::vector<std::pair<Tick, std::vector<wire::ToldEvent>>> ticks_;
  std::size_t count_ = 0;
  RoomTime quiet_until_ = RoomTime::min();
};

}  // namespace posewire::sdk
