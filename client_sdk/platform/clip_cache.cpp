#include "client_sdk/platform/clip_cache.h"

#include <filesystem>
#include <fstream>
#include <random>

#include "client_sdk/platform/files.h"

namespace posewire::sdk {
namespace {

std::filesystem::path file_for(const std::string& folder, const wire::Blob& blob) {
  return path_from_utf8(folder) / (wire::to_hex(blob.hash) + ".clip");
}

}  // namespace

std::optional<Bytes> read_cached_clip(const std::string& folder, const wire::Blob& blob) {
  Result<Bytes> bytes = read_file(file_for(folder, blob), blob.size);
  if (!bytes || wire::content_hash(*bytes) != blob.hash) return std::nullopt;
  return *std::move(bytes);
}

void write_cached_clip(const std::string& folder, const wire::Blob& blob, ByteView bytes) {
  const std::filesystem::path file = file_for(folder, blob);
  std::error_code failure;
  std::filesystem::create_directories(file.parent_path(), failure);
  // Other clients may share the folder, so each writes apart and then renames.
  std::filesystem::path draft = file;
  draft += "." + std::to_string(std::random_device()());
  std::ofstream out(draft, std::ios::binary);
  out << text_of(bytes);
  out.close();
  if (out) std::filesystem::rename(draft, file, failure);
  if (!out || failure) std::filesystem::remove(draft, failure);
}

}  // namespace posewire::sdk
