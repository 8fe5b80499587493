#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "client_sdk/core/storage.h"

namespace posewire::sdk {

// Keeps each clip in a file named after its hash. Other clients may share the folder.
class DiskStorage final : public Storage {
 public:
  // With no folder, no clips are kept.
  explicit DiskStorage(std::string_view cache_folder);

  std::optional<Bytes> read_clip(const wire::Blob& blob) override;
  void write_clip(const wire::Blob& blob, ByteView bytes) override;
  Status read_file_of(Load& load) override;

 private:
  std::filesystem::path file_for(const wire::Blob& blob) const;

  std::filesystem::path cache_folder_;
};

}  // namespace posewire::sdk
