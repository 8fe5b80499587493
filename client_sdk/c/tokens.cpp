// The C functions for keys and tokens.
#include <posewire/token.h>

#include <algorithm>

#include "common/c/command_reader.h"

using namespace posewire;
using namespace posewire::c;

static_assert(PW_KEY_BYTES == sizeof(Key));
static_assert(PW_ROLE_CONTROLLER == static_cast<int>(Role::kController));

pw_status pw_key_generate(uint8_t* key) {
  if (key == nullptr) return null_argument("key");
  return guarded([&] {
    std::ranges::copy(generate_key(), key);
    return PW_OK;
  });
}

pw_status pw_key_read_file(const char* path, uint8_t* key) {
  if (path == nullptr) return null_argument("path");
  if (key == nullptr) return null_argument("key");
  return guarded([&]() -> pw_status {
    const Result<Key> read = read_key_file(path);
    if (!read) return fail(read.error());
    std::ranges::copy(*read, key);
    return PW_OK;
  });
}

pw_status pw_token_request_init(pw_token_request* request, uint32_t size) {
  const TokenRequest defaults;
  return write_sized(pw_token_request{.struct_size = size,
                                      .role = static_cast<pw_role>(defaults.role),
                                      .lifetime = defaults.lifetime,
                                      .timeout = defaults.timeout},
                     request, size);
}

pw_status pw_token_issue(const uint8_t* key, const pw_token_request* request, uint8_t* token) {
  if (key == nullptr) return null_argument("key");
  if (request == nullptr) return null_argument("request");
  if (token == nullptr) return null_argument("token");
  if (const pw_status status = check_input(request, request->struct_size, sizeof *request))
    return status;
  return guarded([&]() -> pw_status {
    CommandReader reader{Axes(PW_AXES_GLTF)};
    const TokenRequest converted{
        .server = std::string(text_in(request->server)),
        .room = std::string(text_in(request->room)),
        .name = std::string(text_in(request->name)),
        .role = reader.choice("role", request->role, Role::kController),
        .lifetime = request->lifetime,
        .timeout = request->timeout,
        .issued_at = request->has_issued_at != 0 ? std::optional(request->issued_at) : std::nullopt,
        .other_addresses = reader.names("other_addresses", request->other_addresses)};
    if (reader.status() != PW_OK) return reader.status();
    Key secret;
    std::copy_n(key, secret.size(), secret.begin());
    return copy_token(issue_token(secret, converted), token);
  });
}

pw_status pw_token_to_text(const uint8_t* token, char* out, uint32_t capacity, uint32_t* count) {
  if (token == nullptr) return null_argument("token");
  return guarded([&] {
    const std::string text = token_to_text({token, PW_TOKEN_BYTES});
    return buffer(out, capacity, count).copy(std::span(text.c_str(), text.size() + 1));
  });
}

pw_status pw_token_from_text(const char* text, uint8_t* out, uint32_t capacity, uint32_t* count) {
  if (text == nullptr) return null_argument("text");
  return guarded([&] {
    const Result<Token> token = token_from_text(text);
    return token ? buffer(out, capacity, count).copy(*token) : fail(token.error());
  });
}
