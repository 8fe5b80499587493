#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "common/base/bytes.h"

namespace posewire::wire {

// What names an asset between peers: the 128-bit BLAKE2b of its encoded bytes.
using ContentHash = std::array<std::uint8_t, 16>;

ContentHash content_hash(ByteView bytes);

// Two lower-case digits for each byte.
std::string to_hex(ByteView bytes);

}  // namespace posewire::wire
