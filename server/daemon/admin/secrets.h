#pragma once

#include <posewire/token.h>

#include <array>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace posewire::daemon {

// The secret that guards /v1. Only its hash is kept.
class AdminSecret {
 public:
  // The file holds one line of printable ASCII. Space around it is ignored.
  static Result<AdminSecret> read(const std::string& file);

  // Takes an Authorization header. How long it takes says nothing of the secret.
  bool accepts(std::string_view authorization) const;
  bool is_short() const { return is_short_; }

 private:
  explicit AdminSecret(std::string_view secret);

  std::array<unsigned char, 32> hash_;
  bool is_short_;
};

// A key file in a private folder, for one run of a daemon that was given no key.
class TemporaryKeyFile {
 public:
  static Result<std::unique_ptr<TemporaryKeyFile>> write(const Key& key);

  explicit TemporaryKeyFile(std::filesystem::path folder) : folder_(std::move(folder)) {}
  TemporaryKeyFile(const TemporaryKeyFile&) = delete;
  TemporaryKeyFile& operator=(const TemporaryKeyFile&) = delete;
  ~TemporaryKeyFile();

  std::string path() const { return (folder_ / "posewire.key").string(); }

 private:
  std::filesystem::path folder_;
};

}  // namespace posewire::daemon
