// Writes JSON in the order it is given, for reports and replies. Far lighter to compile than a
// document library.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace posewire::json {

// In quotes. Text that is not UTF-8 is made printable first.
std::string string_text(std::string_view text);
// The shortest form that reads back the same, or null if it is not finite.
std::string number_text(double number);

class JsonArray {
 public:
  JsonArray& raw(std::string_view json);
  JsonArray& text(std::string_view value) { return raw(string_text(value)); }
  JsonArray& number(double value) { return raw(number_text(value)); }

  std::string str() const { return "[" + body_ + "]"; }

 private:
  std::string body_;
};

class JsonObject {
 public:
  JsonObject& raw(std::string_view key, std::string_view json);
  JsonObject& text(std::string_view key, std::string_view value) {
    return raw(key, string_text(value));
  }
  JsonObject& number(std::string_view key, double value) { return raw(key, number_text(value)); }
  JsonObject& whole(std::string_view key, std::uint64_t value) {
    return raw(key, std::to_string(value));
  }
  JsonObject& flag(std::string_view key, bool value) { return raw(key, value ? "true" : "false"); }

  std::string str() const { return "{" + body_ + "}"; }

 private:
  std::string body_;
};

}  // namespace posewire::json
