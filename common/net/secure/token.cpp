#include <posewire/token.h>

#include <algorithm>

#include "common/base/base64.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "common/net/secure/connect_token.h"
#include "common/net/secure/sealed_packet.h"

namespace posewire {
namespace {

constexpr int kMaxLifetime = 24 * 60 * 60;
constexpr int kMaxTimeout = 60 * 60;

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
  if (const Result<std::size_t> size = decode_base64(text, token); !size || *size != token.size())
    return invalid("the token is not {} bytes in base64", token.size());
  return token;
}

}  // namespace posewire
