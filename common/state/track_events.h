// Each side works events out from its timeline, with this one function. Only those that depend on
// something streamed have to be sent.
#pragma once

#include <posewire/events.h>

#include <string_view>
#include <vector>

#include "common/state/timeline.h"

namespace posewire::state {

// Points into the timeline, so it lasts until that changes.
struct TrackEvent {
  EventKind kind = EventKind::kPlayed;
  RoomTime time;
  const Track* track = nullptr;
  const Marker* marker = nullptr;
  float weight = 0;
  bool stopping = false;

  Event to_event(std::string_view character, RoomTime reported_at) const;
};

// A stretch of time: after `from`, up to and including `to`.
struct Window {
  RoomTime from;
  RoomTime to;
};

// The times whose events a tick reports.
Window window_of(TickRate rate, Tick tick);

// Replaces `out` with the events in the window, by time and then by play order. It leaves out
// the markers and loops that it cannot be sure of.
void find_events(const Timeline& timeline, Window window, std::vector<TrackEvent>& out);

// Unless the timeline changes, find_events() finds nothing after `time` and before this.
RoomTime quiet_until(const Timeline& timeline, RoomTime time);

}  // namespace posewire::state
