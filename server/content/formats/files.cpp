#include "server/content/formats/files.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#include "common/base/error.h"

namespace posewire::formats {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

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

}  // namespace

Result<Bytes> read_file(const fs::path& file, std::size_t most_bytes) {
  const File input(std::fopen(file.c_str(), "rb"));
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

Bytes read_start(const fs::path& file, std::size_t count) {
  const File input(std::fopen(file.c_str(), "rb"));
  Bytes bytes(count);
  bytes.resize(input ? std::fread(bytes.data(), 1, count, input.get()) : 0);
  return bytes;
}

Result<fs::path> find_inside(const fs::path& folder, std::string_view relative) {
  if (relative.find('\0') != std::string_view::npos) return invalid("the path holds a zero byte");
  std::string portable(relative);
  std::ranges::replace(portable, '\\', '/');
  // Judged first by its text, so that the answer says nothing about what exists outside.
  const fs::path written = fs::path(portable).lexically_normal();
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
    const File output(std::fopen(file.c_str(), "wb"));
    return output && write_all(output.get(), bytes) ? Status() : system_error("write");
  }
  const fs::path target = fs::exists(existing) ? fs::canonical(file, error) : file;
  const fs::path temporary =
      target.parent_path() / fmt::format(".posewire-{:08x}.tmp", std::random_device()());
  const File output(std::fopen(temporary.c_str(), "wbx"));
  if (!output) return system_error("write");
  if (fs::exists(existing)) fs::permissions(temporary, existing.permissions(), error);
  if (write_all(output.get(), bytes) && ::fsync(::fileno(output.get())) == 0 &&
      std::rename(temporary.c_str(), target.c_str()) == 0) {
    return {};
  }
  const Error failure = system_error("write");
  fs::remove(temporary, error);
  return failure;
}

}  // namespace posewire::formats
