#include <posewire/token.h>
#include <sodium/utils.h>

#include <cerrno>
#include <system_error>

#include "common/base/base64.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "common/files/c_file.h"
#include "common/files/files.h"

namespace posewire {
namespace {

Error key_file_error(const std::string& path, std::string_view action, int error) {
  const ErrorCode code = error == ENOENT ? ErrorCode::kNotFound : ErrorCode::kUnavailable;
  return make_error(code, "{}: cannot {} the key file: {}", printable(path), action,
                    std::generic_category().message(error));
}

}  // namespace

Result<Key> read_key_file(const std::string& path) {
  const File file = open_file(path_from_utf8(path), "rb");
  if (!file) return key_file_error(path, "open", errno);
  std::array<std::uint8_t, 256> text{};
  const std::size_t size = std::fread(text.data(), 1, text.size(), file.get());
  if (std::ferror(file.get()) != 0) return key_file_error(path, "read", errno);

  Key key{};
  const Result<std::size_t> decoded = decode_base64(text_of(std::span(text).first(size)), key);
  sodium_memzero(text.data(), text.size());
  if (size < text.size() && decoded && *decoded == key.size()) return key;
  return invalid("{}: not a key file, which holds 32 bytes in base64; `posewire keygen` makes one",
                 printable(path));
}

Status write_key_file(const std::string& path, const Key& key) {
  File file = create_file(path_from_utf8(path), Readers::kOwner);
  if (!file && errno == EEXIST) {
    return make_error(ErrorCode::kConflict, "{}: the file exists; remove it to replace the key",
                      printable(path));
  }
  if (!file) return key_file_error(path, "create", errno);
  const std::string text = encode_base64(key) + '\n';
  const bool written = std::fwrite(text.data(), 1, text.size(), file.get()) == text.size();
  if (std::fclose(file.release()) == 0 && written) return {};
  const int error = errno;
  std::error_code ignored;
  std::filesystem::remove(path_from_utf8(path), ignored);
  return key_file_error(path, "write", error);
}

}  // namespace posewire
