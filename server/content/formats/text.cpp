#include "server/content/formats/text.h"

#include <algorithm>
#include <array>
#include <optional>

#include "common/base/text.h"

namespace posewire::formats {
namespace {

using namespace std::string_view_literals;

constexpr char32_t kReplacement = 0xFFFD;
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

struct WideEncoding {
  std::size_t unit_bytes = 2;
  bool big_endian = false;
};

// Every format starts with a byte-order mark or ASCII, whose zero bytes show the encoding.
std::optional<WideEncoding> wide_encoding(std::string_view text) {
  if (text.size() < 4) return std::nullopt;
  if (text.starts_with("\0\0"sv)) return WideEncoding{4, true};
  if (text.substr(2, 2) == "\0\0"sv) return WideEncoding{4, false};
  if (text.starts_with("\xFE\xFF") || text[0] == '\0') return WideEncoding{2, true};
  if (text.starts_with("\xFF\xFE") || text[1] == '\0') return WideEncoding{2, false};
  return std::nullopt;
}

std::string from_wide(ByteView bytes, WideEncoding encoding) {
  const std::size_t width = encoding.unit_bytes;
  const std::size_t count = bytes.size() / width;
  const auto unit = [&](std::size_t index) {
    char32_t code = 0;
    for (std::size_t byte = 0; byte < width; ++byte) {
      code = code << 8 | bytes[index * width + (encoding.big_endian ? byte : width - 1 - byte)];
    }
    return code;
  };
  std::string text;
  text.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    char32_t code = unit(index);
    if (code >> 10 == 0x36 && index + 1 < count && unit(index + 1) >> 10 == 0x37) {
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit(++index) & 0x3FF));
    }
    append_utf8(text, code);
  }
  return text;
}

std::string from_latin1(ByteView bytes) {
  // Windows-1252 puts printable characters where Latin-1 has control codes that nobody types.
  static constexpr std::array<char16_t, 32> kFrom0x80{
      0x20AC, 0x0081, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
      0x2039, 0x0152, 0x008D, 0x017D, 0x008F, 0x0090, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
      0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0x009D, 0x017E, 0x0178};
  std::string text;
  text.reserve(bytes.size());
  for (const std::uint8_t byte : bytes) {
    append_utf8(text, byte >= 0x80 && byte < 0xA0 ? kFrom0x80[byte - 0x80U] : char16_t{byte});
  }
  return text;
}

std::string to_utf8(ByteView bytes) {
  std::string_view text = text_of(bytes);
  if (const auto encoding = wide_encoding(text)) return from_wide(bytes, *encoding);
  if (text.starts_with(kUtf8Mark)) text.remove_prefix(kUtf8Mark.size());
  return is_utf8(text) ? std::string(text) : from_latin1(bytes_of(text));
}

void unify_line_ends(std::string& text) {
  std::size_t kept = 0;
  bool after_return = false;
  for (const char letter : text) {
    if (letter != '\n' || !after_return) text[kept++] = letter == '\r' ? '\n' : letter;
    after_return = letter == '\r';
  }
  text.resize(kept);
}

char lower_case(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

}  // namespace

std::string decode_text(ByteView bytes) {
  std::string text = to_utf8(bytes);
  std::size_t marks = 0;
  while (std::string_view(text).substr(marks).starts_with(kUtf8Mark)) marks += kUtf8Mark.size();
  text.erase(0, marks);
  // Old tools end a file with Ctrl-Z, and some transfers pad it with zeros.
  text.erase(text.find_last_not_of("\0\x1A"sv) + 1);
  unify_line_ends(text);
  return text;
}

void append_utf8(std::string& text, char32_t code) {
  if (code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) code = kReplacement;
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const unsigned followers = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(0xFF80U >> followers | code >> (6 * followers));
  for (unsigned left = followers; left > 0; --left) {
    text += static_cast<char>(0x80U | (code >> (6 * (left - 1)) & 0x3F));
  }
}

std::string with_plain_spaces(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  for (auto at = text.find(kNoBreakSpace); at != std::string_view::npos;
       at = text.find(kNoBreakSpace)) {
    plain.append(text.substr(0, at)).push_back(' ');
    text.remove_prefix(at + kNoBreakSpace.size());
  }
  plain.append(text);
  return plain;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

bool same_word(std::string_view first, std::string_view second) {
  return std::ranges::equal(first, second, {}, lower_case, lower_case);
}

bool starts_with_word(std::string_view text, std::string_view word) {
  return same_word(text.substr(0, word.size()), word);
}

LineIndex::LineIndex(std::string_view text) {
  for (auto at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) {
    line_ends_.push_back(static_cast<std::uint32_t>(at));
  }
}

std::size_t LineIndex::line_at(std::size_t offset) const {
  const auto end = std::lower_bound(line_ends_.begin(), line_ends_.end(), offset);
  return static_cast<std::size_t>(end - line_ends_.begin()) + 1;
}

}  // namespace posewire::formats
