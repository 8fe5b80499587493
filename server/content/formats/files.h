// Whole files, in and out. Errors give the cause and leave naming the file to the caller.
#pragma once

#include <posewire/result.h>

#include <filesystem>
#include <string_view>

#include "common/base/bytes.h"
#include "common/base/limits.h"

namespace posewire::formats {

// Also reads pipes. Refuses more than `most_bytes`.
Result<Bytes> read_file(const std::filesystem::path& file,
                        std::size_t most_bytes = limits::kFileBytes);

// Up to `count` bytes from the start, or none if it cannot be read.
Bytes read_start(const std::filesystem::path& file, std::size_t count);

// The file that `relative` names in or below `folder`. Refuses any way out, links included.
Result<std::filesystem::path> find_inside(const std::filesystem::path& folder,
                                          std::string_view relative);

// Writes beside the file and renames, so that a failure leaves what was there.
Status replace_file(const std::filesystem::path& file, ByteView bytes);

}  // namespace posewire::formats
