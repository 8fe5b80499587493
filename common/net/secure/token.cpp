#include <posewire/token.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#ifndef _WIN32
#include <fcntl.h>
#include <unistd.h>
#endif

#include "common/base/base64.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "common/net/secure/connect_token.h"
#include "common/net/secure/sealed_packet.h"

namespace posewire {
namespace {

constexpr int kMaxLifetime = 24 * 60 * 60;
constexpr int kMaxTimeout = 60 * 60;

// True if the base64 in `text` is exactly enough to fill `out`.
bool decode_exactly(std::string_view text, std::span<std::uint8_t> out) {
  const Result<std::size_t> size = decode_base64(text, out);
  return size && *size == out.size();
}

Error file_error(const std::string& path, std::string_view action, int error) {
  const ErrorCode code = error == ENOENT ? ErrorCode::kNotFound : ErrorCode::kUnavailable;
  return make_error(code, "{}: cannot {} the key file: {}", printable(path), action,
                    std::generic_category().message(error));
}

// The file is private from its first moment, and a link put in its place is not followed.
std::FILE* create_private_file(const std::string& path) {
#ifdef _WIN32
  return std::fopen(path.c_str(), "wbx");
#else
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (descriptor < 0) return nullptr;
  std::FILE* file = ::fdopen(descriptor, "wb");
  if (file == nullptr) ::close(descriptor);
  return file;
#endif
}

Status check_token_name(std::string_view kind, std::string_view name) {
  if (name.size() > net::kTokenNameBytes) {
    return make_error(ErrorCode::kLimit, "the {} name {} is over a token's limit of {} bytes", kind,
                      quote(name), net::kTokenNameBytes);
  }
  return check_name(kind, name);
}

Status check_request(const TokenRequest& request) {
  if (Status status = check_token_name("room", request.room); !status) return status;
  if (Status status = check_token_name("viewer", request.name); !status) return status;
  if (request.role > Role::kController) return invalid("the role is unknown");
  if (request.lifetime < 1 || request.lifetime > kMaxLifetime) {
    return invalid("the lifetime is {} s; it must be from 1 to {}", request.lifetime, kMaxLifetime);
  }
  if (request.timeout < 1 || request.timeout > kMaxTimeout) {
    return invalid("the timeout is {} s; it must be from 1 to {}", request.timeout, kMaxTimeout);
  }
  if (request.issued_at.value_or(0) < 0) return invalid("the issue time is negative");
  return {};
}

Result<std::vector<net::Address>> addresses_of(const TokenRequest& request) {
  if (request.other_addresses.size() >= net::kMostTokenAddresses)
    return make_error(ErrorCode::kLimit, "a token is over the limit of {} addresses",
                      net::kMostTokenAddresses);
  std::vector<std::string> texts{request.server};
  texts.insert(texts.end(), request.other_addresses.begin(), request.other_addresses.end());
  std::vector<net::Address> addresses;
  for (const std::string& text : texts) {
    const auto address = net::Address::parse(text);
    if (!address) return address.error();
    if (address->is_wildcard() || address->port() == 0) {
      return invalid("no client can connect to {}; give the address that the server advertises",
                     address->to_string());
    }
    addresses.push_back(*address);
  }
  return addresses;
}

}  // namespace

Key generate_key() {
  Key key{};
  net::fill_random(key);
  return key;
}

Result<Key> read_key_file(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "rb");
  if (file == nullptr) return file_error(path, "open", errno);
  std::array<std::uint8_t, 256> text{};
  const std::size_t size = std::fread(text.data(), 1, text.size(), file);
  const int error = std::ferror(file) != 0 ? errno : 0;
  std::fclose(file);
  if (error != 0) return file_error(path, "read", error);

  Key key{};
  const bool valid =
      size < text.size() && decode_exactly(text_of(std::span(text).first(size)), key);
  net::wipe(text);
  if (!valid) {
    return invalid(
        "{}: not a key file, which holds 32 bytes in base64; `posewire keygen` makes one",
        printable(path));
  }
  return key;
}

Status write_key_file(const std::string& path, const Key& key) {
  std::FILE* file = create_private_file(path);
  if (file == nullptr && errno == EEXIST) {
    return make_error(ErrorCode::kConflict, "{}: the file exists; remove it to replace the key",
                      printable(path));
  }
  if (file == nullptr) return file_error(path, "create", errno);
  const std::string text = encode_base64(key) + '\n';
  const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
  if (std::fclose(file) == 0 && written) return {};
  const int error = errno;
  std::remove(path.c_str());
  return file_error(path, "write", error);
}

Result<Token> issue_token(const Key& key, const TokenRequest& request) {
  const Result<std::vector<net::Address>> servers = addresses_of(request);
  if (!servers) return servers.error();
  if (Status status = check_request(request); !status) return status.error();

  const net::UnixTime issued_at = request.issued_at
                                      ? net::UnixTime(std::chrono::milliseconds(*request.issued_at))
                                      : net::unix_now();
  const net::TokenContents contents{
      .client_id = net::random_integer(),
      .terms = {request.timeout, *servers, generate_key(), generate_key()},
      .user_data = net::write_user_data({request.role, request.room, request.name, issued_at})};
  // Expiry is in whole seconds, and rounds up so that the token lasts at least its lifetime.
  const auto milliseconds = static_cast<std::uint64_t>(issued_at.time_since_epoch().count());
  return net::seal_token(key, contents, milliseconds / 1000,
                         (milliseconds + 999) / 1000 + static_cast<unsigned>(request.lifetime));
}

std::string token_to_text(std::span<const std::uint8_t> token) {
  return encode_base64(token);
}

Result<Token> token_from_text(std::string_view text) {
  Token token(net::kTokenBytes);
  if (!decode_exactly(text, token))
    return invalid("the token is not {} bytes in base64", token.size());
  return token;
}

}  // namespace posewire
