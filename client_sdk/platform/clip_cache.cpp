#include "client_sdk/platform/clip_cache.h"

#include <filesystem>

#include "common/files/files.h"

namespace posewire::sdk {
namespace {

std::filesystem::path file_for(const std::string& folder, const wire::Blob& blob) {
  return path_from_utf8(folder) / (wire::to_hex(blob.hash) + ".clip");
}

}  // namespace

std::optional<Bytes> read_cached_clip(const std::string& folder, const wire::Blob& blob) {
  Result<Bytes> bytes = read_ordinary_file(file_for(folder, blob), blob.size);
  if (!bytes || wire::content_hash(*bytes) != blob.hash) return std::nullopt;
  return *std::move(bytes);
}

void write_cached_clip(const std::string& folder, const wire::Blob& blob, ByteView bytes) {
  const std::filesystem::path file = file_for(folder, blob);
  std::error_code failure;
  std::filesystem::create_directories(file.parent_path(), failure);
  static_cast<void>(replace_cache_file(file, bytes));
}

}  // namespace posewire::sdk
