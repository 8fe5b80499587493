#pragma once

#include <posewire/result.h>

#include <filesystem>

#include "common/base/bytes.h"

namespace posewire::sdk {

// What to upload for a file: its content, or a parcel if it names buffers, includes or a set's
// parts.
Result<Bytes> read_with_companions(const std::filesystem::path& file);

}  // namespace posewire::sdk
