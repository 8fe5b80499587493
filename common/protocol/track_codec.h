// A version of a track as bytes. Its origin stays on the server.
#pragma once

#include <posewire/result.h>

#include <functional>

#include "common/base/bytes.h"
#include "common/state/track.h"

namespace posewire::wire {

Bytes encode(const tracks::Track& track);

// Gives the clip with an id, or an empty Playable if there is none.
using ClipFinder = std::function<tracks::Playable(tracks::AssetId id, bool in_place)>;

Result<tracks::Track> decode_track(ByteView bytes, const ClipFinder& find_clip);

}  // namespace posewire::wire
