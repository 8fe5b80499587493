#include "server/content/formats/roblox/lua_lexer.h"

#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <charconv>
#include <memory>

#include "common/base/text.h"
#include "server/content/formats/numbers.h"
#include "server/content/formats/text.h"

namespace posewire::formats::roblox {
namespace {

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

bool is_word_letter(char letter) {
  return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z');
}

bool continues_utf8(char byte) {
  return U8_IS_TRAIL(byte);
}

std::optional<std::uint64_t> parse_digits(std::string_view digits, int base) {
  std::uint64_t value = 0;
  const char* const last = std::to_address(digits.end());
  const auto [end, error] = std::from_chars(std::to_address(digits.begin()), last, value, base);
  if (end != last || error != std::errc()) return std::nullopt;
  return value;
}

}  // namespace

std::string_view LuaLexer::take(std::size_t length) {
  const std::string_view taken = rest_.substr(0, length);
  rest_.remove_prefix(taken.size());
  line_ += static_cast<std::size_t>(std::ranges::count(taken, '\n'));
  return taken;
}

template <typename Test>
std::string_view LuaLexer::take_while(Test test, std::size_t most) {
  const std::string_view window = rest_.substr(0, most);
  return take(static_cast<std::size_t>(std::ranges::find_if_not(window, test) - window.begin()));
}

LuaToken LuaLexer::next() {
  using enum LuaToken::Type;
  skip_space_and_comments();
  LuaToken token{.line = line_};
  if (rest_.empty()) return token;
  const std::string_view start = rest_;
  const char first = rest_[0];
  if (is_digit(first) || (first == '.' && rest_.size() > 1 && is_digit(rest_[1]))) {
    token.type = kNumber;
    token.number = take_number();
  } else if (is_word_letter(first)) {
    token.type = kName;
    take_while(is_word_letter);
  } else if (first == '"' || first == '\'') {
    token.type = kString;
    token.text = take_quoted();
  } else if (const auto text = take_long_bracket()) {
    token.type = kString;
    token.text = text->substr(text->starts_with('\n') ? 1 : 0);
  } else {
    token.type = kSymbol;
    take(rest_.starts_with("//") ? 2 : 1);
    take_while(continues_utf8);
  }
  token.written = start.substr(0, start.size() - rest_.size());
  return token;
}

void LuaLexer::skip_space_and_comments() {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";  // Code copied from a web page has them.
  for (;;) {
    take_while(is_space);
    if (rest_.starts_with(kNoBreakSpace)) {
      take(kNoBreakSpace.size());
    } else if (rest_.starts_with("--")) {
      take(2);
      if (!take_long_bracket()) take(rest_.find('\n'));
    } else {
      return;
    }
  }
}

// What is inside [[...]], [=[...]=] and so on, if one starts here.
std::optional<std::string_view> LuaLexer::take_long_bracket() {
  if (!rest_.starts_with('[')) return std::nullopt;
  const std::size_t second = rest_.find_first_not_of('=', 1);
  if (second == std::string_view::npos || rest_[second] != '[') return std::nullopt;
  std::string closer(second + 1, '=');
  closer.front() = closer.back() = ']';
  const std::size_t end = rest_.find(closer, second);
  if (end == std::string_view::npos) {
    fail(Place::line(line_), "a long comment or string never ends; is the file cut off?");
  }
  return take(end + closer.size()).substr(closer.size(), end - closer.size());
}

double LuaLexer::take_number() {
  const auto is_number_letter = [](char letter) { return is_word_letter(letter) || letter == '.'; };
  const int base = starts_with_word(rest_, "0x") ? 16 : starts_with_word(rest_, "0b") ? 2 : 10;
  std::string digits(take_while(is_number_letter));
  if (base == 10 && (digits.ends_with('e') || digits.ends_with('E')) &&
      (rest_.starts_with('-') || rest_.starts_with('+'))) {
    digits += take(1);
    digits += take_while(is_number_letter);
  }
  std::erase(digits, '_');
  if (base == 10) {
    const Result<double> value = parse_number(digits);
    if (!value) fail(Place::line(line_), value.error());
    return *value;
  }
  const auto whole = parse_digits(std::string_view(digits).substr(2), base);
  if (!whole) fail(Place::line(line_), "{} is not a number", quote(digits));
  return static_cast<double>(*whole);
}

std::string LuaLexer::take_quoted() {
  const char mark = take(1)[0];
  std::string text;
  for (;;) {
    text += take_while([mark](char next) { return next != mark && next != '\\' && next != '\n'; });
    if (rest_.empty() || rest_[0] == '\n') fail(Place::line(line_), "a string never ends");
    if (take(1)[0] == mark) return text;
    if (!rest_.empty()) take_escape(text);
  }
}

void LuaLexer::take_escape(std::string& text) {
  const auto code = [this](std::string_view digits, int base, std::uint64_t most) {
    const auto value = parse_digits(digits, base);
    if (!value || *value > most) fail(Place::line(line_), "a string has a malformed escape");
    return *value;
  };
  if (is_digit(rest_[0])) {
    text += static_cast<char>(code(take_while(is_digit, 3), 10, 0xFF));
  } else if (rest_.starts_with("u{")) {
    take(2);
    icu::UnicodeString(static_cast<UChar32>(code(take(rest_.find('}')), 16, 0x10FFFF)))
        .toUTF8String(text);
    take(1);
  } else if (const char letter = take(1)[0]; letter == 'x') {
    text += static_cast<char>(code(take(2), 16, 0xFF));
  } else if (letter == 'z') {
    take_while(is_space);
  } else {
    const std::size_t control = std::string_view("abtnvfr").find(letter);  // In ASCII's order.
    text += control == std::string_view::npos ? letter : static_cast<char>('\a' + control);
  }
}

}  // namespace posewire::formats::roblox
