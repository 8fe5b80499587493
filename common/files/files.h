// Whole files, in and out. Errors give the cause and leave naming the file to the caller.
#pragma once

#include <posewire/result.h>

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "common/base/bytes.h"
#include "common/base/limits.h"

namespace posewire {

// The SDK's paths are UTF-8 on every platform.
std::filesystem::path path_from_utf8(std::string_view text);

// The path in a relative URI. A "%" that starts no escape stays, as exporters that do not encode
// paths leave it.
std::string percent_decoded(std::string_view uri);

// Also reads pipes. Refuses more than `most_bytes`.
Result<Bytes> read_file(const std::filesystem::path& file,
                        std::size_t most_bytes = limits::kFileBytes);

// For a caller that cannot wait on a pipe or a device, such as a game's frame. Those, and a file
// that is missing, are kUnavailable.
Result<Bytes> read_ordinary_file(const std::filesystem::path& file, std::size_t most_bytes);

// Up to `count` bytes from the start, or none if it cannot be read.
Bytes read_start(const std::filesystem::path& file, std::size_t count);

// The file that `relative` names in or below `folder`. Refuses any way out, links included.
Result<std::filesystem::path> find_inside(const std::filesystem::path& folder,
                                          std::string_view relative);

// Writes beside the file, waits for the disk and renames, so that a failure leaves what was there.
// A link is followed, and a pipe or a device is written to.
Status replace_file(const std::filesystem::path& file, ByteView bytes);

// For a file that can be made again. It does not wait for the disk, so a power cut may damage the
// file, and it replaces whatever has the name, even a link.
Status replace_cache_file(const std::filesystem::path& file, ByteView bytes);

}  // namespace posewire
