#pragma once

#include <posewire/result.h>

#include <string>
#include <string_view>

#include "common/base/bytes.h"

namespace posewire::formats {

// White space is skipped, and padding is optional.
Result<Bytes> decode_base64(std::string_view text);

std::string encode_base64(ByteView bytes);

}  // namespace posewire::formats
