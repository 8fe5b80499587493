#include "client_sdk/platform/files.h"

#include <fstream>
#include <string>

#include "common/base/error.h"

namespace posewire::sdk {

std::filesystem::path path_from_utf8(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}

Result<Bytes> read_file(const std::filesystem::path& file, std::size_t most_bytes) {
  std::error_code failure;
  const std::uintmax_t size = std::filesystem::file_size(file, failure);
  if (failure) return Error{ErrorCode::kUnavailable, failure.message()};
  if (size > most_bytes) {
    return make_error(ErrorCode::kLimit, "the file is over the limit of {} bytes", most_bytes);
  }
  Bytes bytes(size);
  std::ifstream in(file, std::ios::binary);
  if (!in.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size))) {
    return Error{ErrorCode::kUnavailable, "the file cannot be read"};
  }
  return bytes;
}

}  // namespace posewire::sdk
