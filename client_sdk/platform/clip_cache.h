// Clips kept on disk between runs, each in a file named after its hash. The cache is only a help:
// a file that is missing, damaged or cannot be written means a download, never an error.
#pragma once

#include <optional>
#include <string>

#include "common/base/bytes.h"
#include "common/protocol/records.h"

namespace posewire::sdk {

std::optional<Bytes> read_cached_clip(const std::string& folder, const wire::Blob& blob);
void write_cached_clip(const std::string& folder, const wire::Blob& blob, ByteView bytes);

}  // namespace posewire::sdk
