// What each command does to a character's tracks. The rules only work out the changes, so that the
// caller can check them against its policy, or predict with them, before anything is recorded.
// Commands must have passed check_command().
#pragma once

#include <posewire/commands.h>
#include <posewire/result.h>

#include <vector>

#include "common/state/timeline.h"

namespace posewire::state {

using Changes = std::vector<Track>;

// What a Play names, looked up by the caller.
struct PlayInputs {
  PlayId id = 0;
  Playable clip;
  Playable additive_base;
};

Result<Changes> plan(const Timeline& timeline, RoomTime now, const Play& play, const anim::Rig& rig,
                     const PlayInputs& inputs);
Result<Changes> plan(const Timeline& timeline, RoomTime now, const Stop& stop);
Result<Changes> plan(const Timeline& timeline, RoomTime now, const StopAll& stop);
Result<Changes> plan(const Timeline& timeline, RoomTime now, const Adjust& adjust);

// The change that cross-fades a track to new versions of its clips, at the same phase.
Track with_clips_replaced(const Track& track, RoomTime now, Playable clip, Playable additive_base);

}  // namespace posewire::state
