// Forwards to common/files/files.h, which new code should include.
#pragma once

#include "common/files/files.h"

namespace posewire::sdk {

inline Result<Bytes> read_file(const std::filesystem::path& file, std::size_t most_bytes) {
  return read_ordinary_file(file, most_bytes);
}

}  // namespace posewire::sdk
