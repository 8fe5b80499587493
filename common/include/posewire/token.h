// Keys and connect tokens. A backend that shares a key with its servers issues one token for each
// connection and hands it to the player over a secure channel. Keys and tokens are secrets.
#pragma once

#include <posewire/result.h>
#include <posewire/types.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace posewire {

using Key = std::array<std::uint8_t, 32>;

// A netcode 1.02 connect token: 2,048 bytes that open one connection, once.
using Token = std::vector<std::uint8_t>;

struct TokenRequest {
  std::string
      server;        // The address that the server advertises: "203.0.113.7:40000", "[::1]:40000".
  std::string room;  // 1 to 96 bytes of UTF-8.
  std::string name;  // The viewer's; 1 to 96 bytes of UTF-8.
  Role role = Role::kViewer;
  int lifetime = 30;  // Seconds in which to start connecting; at most a day.
  int timeout = 10;   // Seconds of silence that end the connection; at most an hour.
  // Unix time in milliseconds; by default, now. A server refuses tokens from before its start.
  std::optional<std::int64_t> issued_at;
  // Up to 31 more addresses of the same server, such as its IPv6 one. A client tries each in turn.
  std::vector<std::string> other_addresses;
};

// From the operating system's random source.
Key generate_key();

// A key file holds the key in base64, on one line.
Result<Key> read_key_file(const std::string& path);

// Creates a file that only its owner can read. Fails with kConflict if `path` exists.
Status write_key_file(const std::string& path, const Key& key);

Result<Token> issue_token(const Key& key, const TokenRequest& request);

// Base64, for JSON and command lines. Decoding ignores white space.
std::string token_to_text(std::span<const std::uint8_t> token);
Result<Token> token_from_text(std::string_view text);

}  // namespace posewire
