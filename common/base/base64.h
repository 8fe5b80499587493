// Base64 in the standard alphabet. The time taken does not depend on the data, so it suits keys.
#pragma once

#include <posewire/result.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "common/base/bytes.h"

namespace posewire {

std::string encode_base64(ByteView bytes);

// White space is skipped, and padding is optional.
Result<Bytes> decode_base64(std::string_view text);

// The same, leaving no copy but the one in `out`. Gives the size, and refuses what does not fit.
Result<std::size_t> decode_base64(std::string_view text, std::span<std::uint8_t> out);

}  // namespace posewire
