#pragma once

#include "common/state/timeline.h"

namespace posewire::room {

// What each tick asks of a timeline, answered once for each change to it. Most ticks then touch
// none of a character's tracks, which in a crowd are never in the cache.
struct TimelineDigest {
  static TimelineDigest of(const state::Timeline& timeline);

  RoomTime changed_at = RoomTime::min();
  float reach = 0;       // The furthest that any of its clips takes a joint from the root.
  bool may_cut = false;  // Without a change: at a clip's end, or as a loop wraps.
  bool has_followers = false;
  bool may_shrink = false;  // Timeline::forget_before() may one day find something to drop.
};

}  // namespace posewire::room
