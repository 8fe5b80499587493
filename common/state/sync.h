// sync_to. A follower is an ordinary track whose playhead is set from its leader's whenever the
// leader's motion changes, so nothing that reads a timeline needs to know about following.
#pragma once

#include "common/state/timeline.h"

namespace posewire::state {

// The track that this one follows, or null if there is none or it has ended.
const Track* leader_of(const Timeline& timeline, const Track& follower, RoomTime now);

// Whether `test` holds for a track, its leader, or any leader further up.
template <typename Test>
bool any_in_chain(const Timeline& timeline, const Track& track, RoomTime now, Test test) {
  const Track* link = &track;
  // Counted, because a viewer's timeline is only as sound as its server.
  for (std::size_t length = 0; link != nullptr && length < limits::kTracks; ++length) {
    if (test(*link)) return true;
    link = leader_of(timeline, *link, now);
  }
  return false;
}

// The playhead that keeps `follower` at `leader`'s phase from `now` on.
Playhead following(const Track& follower, const Track& leader, RoomTime now);

// Passes changes that were recorded at `now` on to the followers.
void resync(Timeline& timeline, RoomTime now);

// The first moment after `after` at which some follower's leader runs out or ends.
RoomTime next_handover(const Timeline& timeline, RoomTime after);

// Records what followers do when their leaders run out or end, after `from` and up to `to`.
void advance_followers(Timeline& timeline, RoomTime from, RoomTime to);

}  // namespace posewire::state
