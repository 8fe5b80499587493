// The byte layout of netcode 1.02 connect tokens, and of Posewire's user data inside them.
#pragma once

#include <posewire/token.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/base/time.h"
#include "common/net/socket/datagram.h"

namespace posewire::net {

inline constexpr std::uint64_t kProtocolId = 0x4552495745534F50;  // "POSEWIRE", little-endian.
inline constexpr std::size_t kTokenBytes = 2048;
inline constexpr std::size_t kRequestBytes = 1078;
inline constexpr std::size_t kTokenNameBytes = 96;
inline constexpr std::size_t kMostTokenAddresses = 32;

// Who the issuer of a token says its bearer is.
struct Identity {
  Role role = Role::kViewer;
  std::string room;
  std::string name;
  UnixTime issued_at;
};

using UserData = std::array<std::uint8_t, 256>;

// The names must fit kTokenNameBytes.
UserData write_user_data(const Identity& identity);
std::optional<Identity> read_user_data(const UserData& data);

// What a token tells both ends: sealed for the server, and in the clear for the client.
struct ConnectionTerms {
  std::int32_t timeout_seconds = 0;
  std::vector<Address> servers;  // 1 to 32.
  Key client_to_server{};
  Key server_to_client{};

  // Duration::max() if the token turns time-outs off.
  Duration timeout() const {
    return timeout_seconds > 0 ? std::chrono::seconds(timeout_seconds) : Duration::max();
  }
};

struct TokenContents {
  std::uint64_t client_id = 0;
  ConnectionTerms terms;
  UserData user_data{};
};

// Times are Unix seconds.
Token seal_token(const Key& key, const TokenContents& contents, std::uint64_t created,
                 std::uint64_t expires);

// The client's view of a token.
struct ClientToken {
  std::array<std::uint8_t, kRequestBytes> request{};  // The datagram that asks to connect.
  Duration lifetime{};
  ConnectionTerms terms;
};

Result<ClientToken> read_token(ByteView token);

// The server's view of a token, from a connection request.
struct OpenedRequest {
  std::optional<Reject> reject;  // If set, the rest means nothing.
  TokenContents contents;
  std::uint64_t expires = 0;
  std::array<std::uint8_t, 16> tag{};  // Tells this token from every other.
};

// Tokens that expire at or before the Unix second `expired_through` are refused unopened.
OpenedRequest open_request(const Key& key, ByteView datagram, std::uint64_t expired_through);

}  // namespace posewire::net
