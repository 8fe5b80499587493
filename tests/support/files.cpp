#include "tests/support/files.h"

#include <cstdlib>
#include <fstream>
#include <random>

namespace posewire::test {

std::filesystem::path corpus_folder() {
  const char* configured = std::getenv("POSEWIRE_CORPUS");
  return configured != nullptr ? configured : "";
}

ScratchFolder::ScratchFolder() {
  std::random_device entropy;
  do {
    path_ = std::filesystem::temp_directory_path() / ("posewire-" + std::to_string(entropy()));
  } while (!std::filesystem::create_directory(path_));
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path ScratchFolder::write(const std::string& name,
                                           std::string_view content) const {
  std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

}  // namespace posewire::test
