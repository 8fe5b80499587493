#pragma once

#include <posewire/result.h>

#include <cstddef>
#include <filesystem>
#include <string_view>

#include "common/base/bytes.h"

namespace posewire::sdk {

// The SDK's paths are UTF-8 on every platform.
std::filesystem::path path_from_utf8(std::string_view text);

Result<Bytes> read_file(const std::filesystem::path& file, std::size_t most_bytes);

}  // namespace posewire::sdk
