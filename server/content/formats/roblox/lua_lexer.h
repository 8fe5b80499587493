#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "server/content/formats/diagnostics.h"

namespace posewire::formats::roblox {

struct LuaToken {
  enum class Type : std::uint8_t { kEnd, kName, kNumber, kString, kSymbol };

  Type type = Type::kEnd;
  std::string_view written;
  std::size_t line = 1;
  double number = 0;
  std::string text;  // A string's, with its escapes resolved.

  bool is(std::string_view symbol) const { return type == Type::kSymbol && written == symbol; }
  Place place() const { return Place::line(line); }
};

// Splits Lua or Luau source into tokens, leaving out comments. Line ends must be "\n".
class LuaLexer {
 public:
  explicit LuaLexer(std::string_view source) : rest_(source) {}

  LuaToken next();

 private:
  std::string_view take(std::size_t length);
  template <typename Test>
  std::string_view take_while(Test test, std::size_t most = std::string_view::npos);

  void skip_space_and_comments();
  std::optional<std::string_view> take_long_bracket();
  double take_number();
  std::string take_quoted();
  void take_escape(std::string& text);

  std::string_view rest_;
  std::size_t line_ = 1;
};

}  // namespace posewire::formats::roblox
