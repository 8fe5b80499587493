// Tokens as clients and servers read them, and the addresses and text that they are made from.
#include <posewire/token.h>
#include <sodium.h>

#include <algorithm>

#include "common/net/secure/connect_token.h"
#include "common/net/secure/secure_client.h"
#include "tests/fuzz/script.h"

namespace {

using namespace posewire;
using namespace posewire::net;

constexpr Key kKey{1};

using posewire::test::require;

void overlay(ByteView input, std::span<std::uint8_t> target) {
  std::ranges::copy(input.first(std::min(input.size(), target.size())), target.begin());
}

const Token& good_token() {
  static const Token token =
      *issue_token(kKey, {.server = "192.0.2.1:1", .room = "r", .name = "n", .issued_at = 0});
  return token;
}

// The input replaces a good token's header, and then its terms.
void read_as_client(ByteView input) {
  for (const std::size_t offset : {0U, 21U, 1085U}) {
    Token token = good_token();
    overlay(input, std::span(token).subspan(offset));
    if (const auto client = SecureClient::create(token)) {
      require(Address::parse(client->server().to_string())->hash() == client->server().hash());
    }
  }
  require(input.size() == kTokenBytes || !read_token(input));
}

// The input becomes the private part, sealed as by an issuer who holds the key but writes nonsense.
void read_as_server(ByteView input) {
  require(open_request(kKey, input, 0).reject.has_value());
  auto request = read_token(good_token())->request;
  std::array<std::uint8_t, 1008> secret{};
  overlay(input, secret);
  crypto_aead_xchacha20poly1305_ietf_encrypt(&request[54], nullptr, secret.data(), secret.size(),
                                             &request[1], 29, nullptr, &request[30], kKey.data());
  const OpenedRequest opened = open_request(kKey, request, 0);
  require(!opened.reject || opened.reject == Reject::kTokenMalformed);
  if (const auto identity = read_user_data(opened.contents.user_data)) {
    const auto again = read_user_data(write_user_data(*identity));
    require(again && again->room == identity->room && again->name == identity->name);
  }
}

void read_as_text(std::string_view text) {
  if (const auto address = Address::parse(text)) {
    require(*Address::parse(address->to_string()) == *address);
  }
  if (const auto token = token_from_text(text)) {
    require(*token_from_text(token_to_text(*token)) == *token);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const ByteView input(data, size);
  read_as_client(input);
  read_as_server(input);
  read_as_text(text_of(input));
  return 0;
}
