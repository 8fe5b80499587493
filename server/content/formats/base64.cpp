#include "server/content/formats/base64.h"

#include <sodium/utils.h>

#include "common/base/error.h"

namespace posewire::formats {

Result<Bytes> decode_base64(std::string_view text) {
  text = text.substr(0, text.find_last_not_of("= \t\r\n") + 1);
  if (text.empty()) return Bytes();
  Bytes bytes(text.size() / 4 * 3 + 3);
  std::size_t size = 0;
  const char* end = text.data();
  const int status =
      sodium_base642bin(bytes.data(), bytes.size(), text.data(), text.size(), " \t\r\n", &size,
                        &end, sodium_base64_VARIANT_ORIGINAL_NO_PADDING);
  if (const auto read = static_cast<std::size_t>(end - text.data());
      status != 0 || read != text.size()) {
    return invalid("the base64 data is damaged or cut off after {} characters", read);
  }
  bytes.resize(size);
  return bytes;
}

std::string encode_base64(ByteView bytes) {
  std::string text(sodium_base64_encoded_len(bytes.size(), sodium_base64_VARIANT_ORIGINAL), '\0');
  sodium_bin2base64(text.data(), text.size(), bytes.data(), bytes.size(),
                    sodium_base64_VARIANT_ORIGINAL);
  text.pop_back();  // The terminator.
  return text;
}

}  // namespace posewire::formats
