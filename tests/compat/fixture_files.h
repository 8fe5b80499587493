// The files that fixtures are kept in. These throw if a file cannot be read or written.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/bytes.h"

namespace posewire::compat {

using Lines = std::vector<std::string>;

Bytes read_bytes(const std::filesystem::path& file);
Lines read_lines(const std::filesystem::path& file);
void write_bytes(const std::filesystem::path& file, ByteView bytes);
void write_lines(const std::filesystem::path& file, const Lines& lines);

std::string to_hex(ByteView bytes);
Bytes from_hex(const std::string& text);

}  // namespace posewire::compat
