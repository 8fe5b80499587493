#include "tools/view/watched.h"

namespace posewire::view {

FileStamps::Stamp FileStamps::stamp_of(const std::filesystem::path& file) {
  std::error_code ignored;
  return {std::filesystem::last_write_time(file, ignored),
          std::filesystem::file_size(file, ignored)};
}

bool FileStamps::have_changed() {
  Stamps present;
  for (const auto& [file, stamp] : read_) present.emplace(file, stamp_of(file));
  return std::exchange(seen_, present) == present && present != read_;
}

void FileStamps::begin_reading() {
  began_at_ = std::filesystem::file_time_type::clock::now();
  read_ = seen_;
}

void FileStamps::end_reading(const std::set<std::filesystem::path>& files, bool is_complete) {
  if (is_complete)
    std::erase_if(read_, [&](const auto& entry) { return !files.contains(entry.first); });
  for (const std::filesystem::path& file : files) {
    // One that is new here was not stamped before it was read, and may have been saved since.
    const Stamp stamp = stamp_of(file);
    read_.try_emplace(file, stamp.first < began_at_ ? stamp : Stamp());
  }
}

}  // namespace posewire::view
