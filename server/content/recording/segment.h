// A segment is a run of ticks that needs nothing else but assets, so each is a seek point. It
// begins with the tick that ended the one before, so that any moment lies within a single one.
#pragma once

#include <cstddef>
#include <cstdint>

#include "server/content/recording/fields.h"

namespace posewire::recording {

// These bound the memory and the time that reading one segment can take.
inline constexpr std::size_t kMostSegmentTicks = 1024;
inline constexpr std::size_t kMostSegmentBytes = std::size_t{64} << 20;
inline constexpr std::size_t kMostSegmentCharacters = 4 * limits::kCharacters;
inline constexpr std::size_t kMostSegmentTracks = std::size_t{1} << 20;
inline constexpr std::size_t kMostCharacterTracks = 8192;

// The flags of one character's tick.
inline constexpr std::uint8_t kTeleported = 1;
inline constexpr std::uint8_t kJumped = 2;
inline constexpr std::uint8_t kListsJoints = 4;  // The overridden joints are others than before.

using RootSeries = Series<7>;    // Position, and rotation as x y z w.
using JointSeries = Series<10>;  // Translation, rotation and scale.

}  // namespace posewire::recording
