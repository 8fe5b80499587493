// C's files, by any name on any system. A call that fails gives null or false, and sets errno.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>

namespace posewire {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

File open_file(const std::filesystem::path& file, const char* mode);

// On Windows the folder decides instead.
enum class Readers : std::uint8_t { kAnyone, kOwner };

// For writing. It fails if the name is taken, even by a link.
File create_file(const std::filesystem::path& file, Readers readers);

bool wait_for_disk(std::FILE* file);

}  // namespace posewire
