// A blend's phase is an integral over its parameters. Whoever runs the blend turns that into
// straight pieces, a step at a time, so that the track stays a pure function of time like any
// other.
#pragma once

#include <optional>

#include "common/state/timeline.h"

namespace posewire::state {

// The change that gives a blend the right speed and markers for the coming step, if it needs one.
// The step before was as long.
std::optional<Track> pace(const Timeline& timeline, const PlayHistory& blend, RoomTime now,
                          Duration step);

}  // namespace posewire::state
