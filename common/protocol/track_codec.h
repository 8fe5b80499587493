// A version of a track as bytes. Its origin stays on the server.
#pragma once

#include <posewire/result.h>

#include <functional>
#include <optional>

#include "common/base/bytes.h"
#include "common/state/track.h"

namespace posewire::wire {

inline constexpr Duration kUsualFade = std::chrono::milliseconds(100);

// With `tick`, which is not before its `since`, it takes the shorter form of a Changes record.
Bytes encode(const state::Track& track, std::optional<RoomTime> tick = std::nullopt);

// Gives the clip with an id, or an empty Playable if there is none.
using ClipFinder = std::function<state::Playable(state::AssetId id, anim::InPlace in_place)>;

Result<state::Track> decode_track(ByteView bytes, const ClipFinder& find_clip,
                                  std::optional<RoomTime> tick = std::nullopt);

// Whether its numbers are such as a room could have given it.
Status check(const state::Track& track);

}  // namespace posewire::wire
