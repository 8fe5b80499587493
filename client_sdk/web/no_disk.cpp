// A browser has no files. This takes the place of disk_storage.cpp, so that players do not
// download code that could only fail.
#include "client_sdk/platform/disk_storage.h"
#include "common/base/error.h"
#include "common/base/text.h"

namespace posewire::sdk {

DiskStorage::DiskStorage(std::string_view /*cache_folder*/) {}

std::optional<Bytes> DiskStorage::read_clip(const wire::Blob& /*blob*/) {
  return std::nullopt;
}

void DiskStorage::write_clip(const wire::Blob& /*blob*/, ByteView /*bytes*/) {}

Status DiskStorage::read_file_of(Load& load) {
  return invalid("load: WebAssembly cannot read the path {}; give the file's content as data",
                 quote(load.path));
}

}  // namespace posewire::sdk
