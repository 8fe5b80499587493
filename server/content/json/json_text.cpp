#include "server/content/json/json_text.h"

#include <cmath>

#include "common/base/error.h"
#include "common/base/text.h"

namespace posewire::json {

std::string string_text(std::string_view text) {
  const std::string valid = is_utf8(text) ? std::string(text) : printable(text);
  std::string quoted = "\"";
  for (const char letter : valid) {
    const auto code = static_cast<unsigned char>(letter);
    if (letter == '"' || letter == '\\') quoted += '\\';
    if (code < 0x20 || code == 0x7F) {
      quoted += fmt::format("\\u{:04x}", code);
    } else {
      quoted += letter;
    }
  }
  return quoted += '"';
}

std::string number_text(double number) {
  return std::isfinite(number) ? fmt::format("{}", number) : "null";
}

JsonArray& JsonArray::raw(std::string_view json) {
  if (!body_.empty()) body_ += ',';
  body_ += json;
  return *this;
}

JsonObject& JsonObject::raw(std::string_view key, std::string_view json) {
  if (!body_.empty()) body_ += ',';
  body_.append(string_text(key)).append(":").append(json);
  return *this;
}

}  // namespace posewire::json
