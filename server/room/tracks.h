#pragma once

#include <cstdint>

#include "common/state/rules.h"
#include "server/room/tick_state.h"

namespace posewire::room {

// A character's timeline and its upkeep.
class Tracks {
 public:
  const state::Timeline& timeline() const { return *timeline_; }
  state::PlayId next_play_id() const { return last_play_ + 1; }

  void record(state::Changes changes, state::Origin origin, RoomTime now);
  // Frees the followers of leaders that run out or end in (from, to].
  void advance_followers(RoomTime from, RoomTime to);
  void forget_before(RoomTime time);

  // Whether the clips' pose is cut in (from, to].
  bool jump_within(RoomTime from, RoomTime to) const;
  // `previous` is the time of the tick before.
  void publish(RoomTime previous, CharacterState& out) const;

 private:
  // What each tick asks of the timeline, answered once for each change to it. Most ticks then touch
  // none of a character's tracks, which in a crowd are never in the cache.
  struct Digest {
    RoomTime changed_at = RoomTime::min();
    RoomTime first_forgettable = kNever;
    float reach = 0;
    bool may_cut = false;  // Without a change: at a clip's end, or as a loop wraps.
    bool has_followers = false;
  };

  void update_digest();

  CopyOnWrite<state::Timeline> timeline_;
  Digest digest_;
  std::uint32_t revision_ = 0;
  state::PlayId last_play_ = 0;
};

}  // namespace posewire::room
