#include "common/base/base64.h"

#include <sodium/utils.h>

#include "common/base/error.h"

namespace posewire {

std::string encode_base64(ByteView bytes) {
  std::string text(sodium_base64_encoded_len(bytes.size(), sodium_base64_VARIANT_ORIGINAL), '\0');
  sodium_bin2base64(text.data(), text.size(), bytes.data(), bytes.size(),
                    sodium_base64_VARIANT_ORIGINAL);
  text.pop_back();  // The terminator.
  return text;
}

Result<Bytes> decode_base64(std::string_view text) {
  Bytes bytes(text.size() / 4 * 3 + 3);
  const Result<std::size_t> size = decode_base64(text, bytes);
  if (!size) return size.error();
  bytes.resize(*size);
  return bytes;
}

Result<std::size_t> decode_base64(std::string_view text, std::span<std::uint8_t> out) {
  text = text.substr(0, text.find_last_not_of("= \t\r\n") + 1);
  std::size_t size = 0;
  if (text.empty()) return size;
  // libsodium would take a zero byte for the end of its list of characters to ignore, and skip it.
  const std::string_view coded = text.substr(0, text.find('\0'));
  const char* end = text.data();
  const int status =
      sodium_base642bin(out.data(), out.size(), coded.data(), coded.size(), " \t\r\n", &size, &end,
                        sodium_base64_VARIANT_ORIGINAL_NO_PADDING);
  if (const auto read = static_cast<std::size_t>(end - text.data());
      status != 0 || read != text.size()) {
    return invalid("the base64 data is damaged or cut off after {} characters", read);
  }
  return size;
}

}  // namespace posewire
