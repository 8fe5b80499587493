// In-betweens as bits. docs/codec-format.md specifies them.
#pragma once

#include "common/base/bytes.h"
#include "common/playout/in_betweens.h"

namespace posewire::wire {

// They travel with the frame that is so many ticks after their stretch begins. It is the last of
// the four that the cubic goes through, so by then the server knows just what a viewer would draw.
inline constexpr int kInBetweenDelay = 2;

// The room that encoding needs.
inline constexpr std::size_t kMostKeyBytes = 21;
inline constexpr std::size_t kMostInBetweenBytes = (playout::InBetween::kMost + 1) * kMostKeyBytes;

// These append to `out`. There must be at least one key to encode.
void encode_in_betweens(std::span<const playout::InBetween> keys, const anim::Rig& rig, Bytes& out);
// False if the bytes are malformed, which leaves `out` as it was.
[[nodiscard]] bool decode_in_betweens(ByteView bytes, const anim::Rig& rig,
                                      playout::InBetweens& out);

}  // namespace posewire::wire
