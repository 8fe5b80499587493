// Limits that both ends of a connection and every importer agree on.
#pragma once

#include <cstddef>

namespace posewire::limits {

inline constexpr std::size_t kFileBytes = std::size_t{256} << 20;  // Also decompressed, or baked.
inline constexpr std::size_t kNesting = 512;
inline constexpr std::size_t kJoints = 1024;
inline constexpr std::size_t kProperties = 4096;
inline constexpr std::size_t kMarkers = 4096;
inline constexpr std::size_t kTracks = 64;
inline constexpr std::size_t kParameters = 128;  // Of a character.
// A frame has room for so many numbers, and so each constraint takes this many parameters' places.
inline constexpr std::size_t kParametersPerConstraint = 13;
inline constexpr int kAttachmentDepth = 8;
inline constexpr double kSweepSeconds = 1;
inline constexpr std::size_t kSamples = 128;  // Of a blend.
inline constexpr std::size_t kStates = 256;   // Of a machine.
inline constexpr std::size_t kTransitions = 4096;
inline constexpr std::size_t kCharacters = 65536;
inline constexpr std::size_t kViewers = 4096;
inline constexpr std::size_t kNameBytes = 256;

// Of a character's limits. The rest is kept for the game, so that no owner can crowd out a stun.
constexpr std::size_t owners_share(std::size_t limit) {
  return limit * 3 / 4;
}

// These keep every sum and product of accepted numbers finite.
inline constexpr double kSeconds = 1e6;    // A clip's length, a fade, a seek.
inline constexpr float kMagnitude = 1e9F;  // A key's value, a joint's offset.
inline constexpr float kTimeScale = 100;
inline constexpr double kWorldExtent = 1e9;  // Metres from the origin.

}  // namespace posewire::limits
