#include "client_sdk/platform/disk_storage.h"

#include <string>
#include <system_error>
#include <utility>

#include "client_sdk/platform/companions.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "common/files/files.h"

namespace posewire::sdk {

DiskStorage::DiskStorage(std::string_view cache_folder)
    : cache_folder_(path_from_utf8(cache_folder)) {}

std::filesystem::path DiskStorage::file_for(const wire::Blob& blob) const {
  return cache_folder_ / (wire::to_hex(blob.hash) + ".clip");
}

std::optional<Bytes> DiskStorage::read_clip(const wire::Blob& blob) {
  if (cache_folder_.empty()) return std::nullopt;
  Result<Bytes> bytes = read_ordinary_file(file_for(blob), blob.size);
  if (!bytes || wire::content_hash(*bytes) != blob.hash) return std::nullopt;
  return *std::move(bytes);
}

void DiskStorage::write_clip(const wire::Blob& blob, ByteView bytes) {
  if (cache_folder_.empty()) return;
  std::error_code failure;
  std::filesystem::create_directories(cache_folder_, failure);
  static_cast<void>(replace_cache_file(file_for(blob), bytes));
}

Status DiskStorage::read_file_of(Load& load) {
  const std::filesystem::path file = path_from_utf8(load.path);
  Result<Bytes> bytes = read_with_companions(file);
  if (!bytes) return located(printable(load.path), bytes.error());
  if (load.name.empty()) {
    std::filesystem::path stem = file.stem();
    if (stem.extension() == ".mc3") stem = stem.stem();
    const std::u8string name = stem.u8string();
    load.name.assign(name.begin(), name.end());
  }
  load.data = *std::move(bytes);
  load.path.clear();
  return {};
}

}  // namespace posewire::sdk
