#include "common/files/files.h"

#include <sodium/core.h>
#include <sodium/randombytes.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <string>
#include <system_error>

#include "common/base/error.h"
#include "common/files/c_file.h"

namespace posewire {
namespace {

namespace fs = std::filesystem;

Error system_error(std::string_view action, int number = errno) {
  return make_error(number == ENOENT ? ErrorCode::kNotFound : ErrorCode::kUnavailable,
                    "cannot {} it: {}", action, std::generic_category().message(number));
}

Error too_large(std::size_t most_bytes) {
  return make_error(ErrorCode::kLimit, "it is over the limit of {} bytes", most_bytes);
}

Error leaves_folder() {
  return make_error(ErrorCode::kForbidden, "the path leaves the asset's folder");
}

bool write_all(std::FILE* file, ByteView bytes) {
  return (bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file) == 1) &&
         std::fflush(file) == 0;
}

enum class Durability : std::uint8_t { kCached, kOnDisk };

// std::random_device would raise the version of glibc that the ports need.
std::uint32_t random_name() {
  std::uint32_t name = 0;
  if (sodium_init() >= 0) randombytes_buf(&name, sizeof name);
  return name;
}

// The temporary's name is random, since several processes may share the folder.
Status write_and_rename(const fs::path& file, ByteView bytes, Durability durability) {
  const fs::path temporary =
      file.parent_path() / fmt::format(".posewire-{:08x}.tmp", random_name());
  File output = create_file(temporary, Readers::kAnyone);
  if (!output) return system_error("write");
  std::error_code ignored;
  if (const fs::file_status old = fs::symlink_status(file, ignored); fs::is_regular_file(old)) {
    fs::permissions(temporary, old.permissions(), ignored);
  }
  const bool written = write_all(output.get(), bytes) &&
                       (durability == Durability::kCached || wait_for_disk(output.get()));
  std::error_code error(errno, std::generic_category());
  output.reset();  // Windows renames no file that is open.
  if (written) fs::rename(temporary, file, error);
  if (written && !error) return {};
  fs::remove(temporary, ignored);
  return system_error("write", error.default_error_condition().value());
}

}  // namespace

fs::path path_from_utf8(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}

Result<Bytes> read_file(const fs::path& file, std::size_t most_bytes) {
  const File input = open_file(file, "rb");
  if (!input) return system_error("open");
  std::error_code no_size;
  const std::uintmax_t size = fs::file_size(file, no_size);
  if (!no_size && size > most_bytes) return too_large(most_bytes);

  constexpr std::size_t kBlock = std::size_t{64} << 10;
  Bytes bytes;
  bytes.reserve((no_size ? 0 : size) + kBlock);
  while (std::feof(input.get()) == 0) {
    const std::size_t filled = bytes.size();
    bytes.resize(filled + kBlock);
    bytes.resize(filled + std::fread(&bytes[filled], 1, kBlock, input.get()));
    if (std::ferror(input.get()) != 0) return system_error("read");
    if (bytes.size() > most_bytes) return too_large(most_bytes);
  }
  return bytes;
}

Result<Bytes> read_ordinary_file(const fs::path& file, std::size_t most_bytes) {
  std::error_code error;
  static_cast<void>(fs::file_size(file, error));  // Only an ordinary file has a size.
  if (error) return Error{ErrorCode::kUnavailable, error.message()};
  return read_file(file, most_bytes);
}

Bytes read_start(const fs::path& file, std::size_t count) {
  const File input = open_file(file, "rb");
  Bytes bytes(count);
  bytes.resize(input ? std::fread(bytes.data(), 1, count, input.get()) : 0);
  return bytes;
}

std::string percent_decoded(std::string_view uri) {
  std::string path;
  for (std::size_t at = 0; at < uri.size(); ++at) {
    const std::string digits(uri.substr(at + 1, 2));
    const char* const last = digits.data() + digits.size();
    std::uint8_t byte = 0;
    if (uri[at] == '%' && digits.size() == 2 &&
        std::from_chars(digits.data(), last, byte, 16).ptr == last) {
      path += static_cast<char>(byte);
      at += 2;
    } else {
      path += uri[at];
    }
  }
  return path;
}

Result<fs::path> find_inside(const fs::path& folder, std::string_view relative) {
  if (relative.find('\0') != std::string_view::npos) return invalid("the path holds a zero byte");
  std::string portable(relative);
  std::ranges::replace(portable, '\\', '/');
  // Judged first by its text, so that the answer says nothing about what exists outside.
  const fs::path written = path_from_utf8(portable).lexically_normal();
  if (written.empty()) return invalid("the path is empty");
  if (written.has_root_path() || *written.begin() == "..") return leaves_folder();

  std::error_code error;
  const fs::path root = fs::canonical(folder, error);
  const fs::path found = error ? fs::path() : fs::canonical(root / written, error);
  if (error) return system_error("open", error.value());
  if (std::ranges::mismatch(root, found).in1 != root.end()) return leaves_folder();
  if (!fs::is_regular_file(found, error)) return invalid("it is not an ordinary file");
  return found;
}

Status replace_file(const fs::path& file, ByteView bytes) {
  std::error_code error;
  const fs::file_status existing = fs::status(file, error);
  if (fs::exists(existing) && !fs::is_regular_file(existing)) {
    // Renaming over a pipe or a device would destroy it.
    const File output = open_file(file, "wb");
    return output && write_all(output.get(), bytes) ? Status() : system_error("write");
  }
  const fs::path target = fs::exists(existing) ? fs::canonical(file, error) : file;
  if (fs::exists(existing) && error) return system_error("write", error.value());
  return write_and_rename(target, bytes, Durability::kOnDisk);
}

Status replace_cache_file(const fs::path& file, ByteView bytes) {
  return write_and_rename(file, bytes, Durability::kCached);
}

}  // namespace posewire
