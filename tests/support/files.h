#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace posewire::test {

// The folder of third-party sample files: $POSEWIRE_CORPUS, or empty without it.
std::filesystem::path corpus_folder();
inline bool has_corpus() {
  return std::filesystem::is_directory(corpus_folder());
}

// A new folder that is removed with all it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::string& name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

}  // namespace posewire::test

#define SKIP_WITHOUT_CORPUS()          \
  if (!::posewire::test::has_corpus()) \
  GTEST_SKIP() << "no corpus; set POSEWIRE_CORPUS to run this test"
