// What each command does to a character's tracks. The rules only work out the changes, so that the
// caller can check them against its policy, or predict with them, before anything is recorded.
// Commands must have passed check_command().
#pragma once

#include <posewire/commands.h>
#include <posewire/result.h>

#include <functional>
#include <string_view>
#include <vector>

#include "common/state/timeline.h"

namespace posewire::state {

using Changes = std::vector<Track>;

// Gives the clip of a name, bound to the character's rig, or says why it may not be played.
using FindClip = std::function<Result<Playable>(std::string_view name, anim::InPlace in_place)>;

// At the track limit, a fading track that is too light to be missed makes way for a new one.
bool is_faint(const Track& track, RoomTime now);

// What a Play needs to know of its character besides its tracks.
struct PlayContext {
  const anim::Rig& rig;
  PlayId next_id = 0;
  FindClip find_clip;
  bool by_owner = false;  // An owner has three quarters of each limit; the rest is the game's.
  std::function<bool(const Track&, RoomTime)> may_evict = is_faint;
};

Result<Changes> plan(const Timeline& timeline, RoomTime now, const Play& play,
                     const PlayContext& context);
Result<Changes> plan(const Timeline& timeline, RoomTime now, const Stop& stop);
Result<Changes> plan(const Timeline& timeline, RoomTime now, const StopAll& stop);
Result<Changes> plan(const Timeline& timeline, RoomTime now, const Adjust& adjust);

// Passes what was recorded at `now` on to the tracks that depend on it: states and followers.
void propagate(Timeline& timeline, RoomTime now);

// A time beyond the clip wraps if it loops, and is its nearest end if not.
double time_within(double time, double duration, bool looped);

// Whether a fade of its group takes this track along.
bool is_worth_fading(const Track& track, RoomTime now);

// The change that cross-fades a track to new versions of its clips, at the same phase.
Track with_clips_replaced(const Track& track, RoomTime now, Playable clip, Playable additive_base);

}  // namespace posewire::state
