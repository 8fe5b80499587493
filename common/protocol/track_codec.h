// A version of a track as bytes. Its origin stays on the server.
#pragma once

#include <posewire/result.h>

#include <functional>

#include "common/base/bytes.h"
#include "common/state/track.h"

namespace posewire::wire {

Bytes encode(const state::Track& track);

// Gives the clip with an id, or an empty Playable if there is none.
using ClipFinder = std::function<state::Playable(state::AssetId id, bool in_place)>;

Result<state::Track> decode_track(ByteView bytes, const ClipFinder& find_clip);

}  // namespace posewire::wire
