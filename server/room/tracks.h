#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/base/copy_on_write.h"
#include "common/state/rules.h"
#include "server/room/sender.h"
#include "server/room/tick_state.h"

namespace posewire::room {

// A character's timeline and its upkeep.
class Tracks {
 public:
  const state::Timeline& timeline() const { return *timeline_; }
  state::PlayId next_play_id() const { return last_play_ + 1; }

  // Commands. `previous`, here and below, is the time of the tick before.
  void record(state::Changes changes, state::Origin origin, RoomTime now);
  void set(const SetParameters& set, const Sender& sender, RoomTime previous, RoomTime now);
  void trigger(const std::string& name, state::Origin origin);
  void set_time_scale(float scale, RoomTime now);

  // After a tick's commands: machines take their transitions, and then blends set their pace.
  void run_graphs(RoomTime previous, RoomTime now) {
    if (digest_.has_graphs) step_graphs(previous, now);
  }
  // Frees the followers of leaders that run out or end in (from, to].
  void advance_followers(RoomTime from, RoomTime to);
  void forget_before(RoomTime time);

  // Whether the clips' pose is cut in (from, to].
  bool jump_within(RoomTime from, RoomTime to) const;
  // `out` must be the same place in the room's own state each time.
  void publish(RoomTime previous, CharacterState& out);

 private:
  // What each tick asks of the timeline, answered once for each change to it. Most ticks then touch
  // none of a character's tracks, which in a crowd are never in the cache.
  struct Digest {
    RoomTime changed_at = RoomTime::min();
    RoomTime first_forgettable = kNever;
    float reach = 0;
    bool may_cut = false;  // Without a change: at a clip's end, or as a loop wraps.
    bool has_followers = false;
    bool has_graphs = false;
  };

  state::Timeline& edit();
  void step_graphs(RoomTime previous, RoomTime now);
  void update_digest();

  CopyOnWrite<state::Timeline> timeline_;
  Digest digest_;
  bool is_published_ = false;  // The room's own state shares the timeline.
  bool controls_changed_ = false;
  std::uint32_t revision_ = 0;
  state::PlayId last_play_ = 0;

  // Of this tick. A transition is put down to the last command that could have caused it.
  std::vector<std::string> triggers_;
  state::Origin last_input_;
};

}  // namespace posewire::room
