#include "server/daemon/admin/secrets.h"

#include <sodium.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/files/files.h"
#include "server/content/formats/text.h"

namespace posewire::daemon {
namespace {

constexpr std::size_t kLongestSecret = 4096;
constexpr std::size_t kShortestAdvisedSecret = 16;

std::array<unsigned char, 32> hash_of(std::string_view text) {
  std::array<unsigned char, crypto_hash_sha256_BYTES> hash{};
  crypto_hash_sha256(hash.data(), bytes_of(text).data(), text.size());
  return hash;
}

}  // namespace

AdminSecret::AdminSecret(std::string_view secret)
    : hash_(hash_of(secret)), is_short_(secret.size() < kShortestAdvisedSecret) {}

Result<AdminSecret> AdminSecret::read(const std::string& file) {
  const Result<Bytes> bytes = read_file(file, kLongestSecret);
  if (!bytes) return located(printable(file), bytes.error());
  const std::string_view secret = formats::trim(text_of(*bytes));
  const auto is_printable = [](char letter) { return letter >= ' ' && letter <= '~'; };
  if (secret.empty() || !std::ranges::all_of(secret, is_printable)) {
    return invalid(
        "{}: an admin secret is one line of printable ASCII; `posewire keygen` makes one",
        printable(file));
  }
  return AdminSecret(secret);
}

bool AdminSecret::accepts(std::string_view authorization) const {
  constexpr std::string_view kScheme = "Bearer ";
  if (!formats::same_word(authorization.substr(0, kScheme.size()), kScheme)) return false;
  const auto offered = hash_of(formats::trim(authorization.substr(kScheme.size())));
  return sodium_memcmp(offered.data(), hash_.data(), hash_.size()) == 0;
}

Result<std::unique_ptr<TemporaryKeyFile>> TemporaryKeyFile::write(const Key& key) {
  std::error_code error;
  std::string folder = (std::filesystem::temp_directory_path(error) / "posewired-XXXXXX").string();
  if (!error && ::mkdtemp(folder.data()) == nullptr) error.assign(errno, std::generic_category());
  if (error) {
    return make_error(ErrorCode::kUnavailable, "cannot make a temporary folder: {}",
                      error.message());
  }
  auto file = std::make_unique<TemporaryKeyFile>(folder);
  if (const Status written = write_key_file(file->path(), key); !written) return written.error();
  return file;
}

TemporaryKeyFile::~TemporaryKeyFile() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

}  // namespace posewire::daemon
