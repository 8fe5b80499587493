#include "server/content/formats/text.h"

#include <utf8.h>

#include <algorithm>
#include <optional>

#include "common/base/text.h"
#include "server/content/formats/encoding.h"

namespace posewire::formats {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr std::string_view kReplacement = "\xEF\xBF\xBD";
constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

// A tool that does not know the mark may add a second.
std::string_view without_marks(std::string_view text) {
  while (text.starts_with(kUtf8Mark)) text.remove_prefix(kUtf8Mark.size());
  return text;
}

// Old tools end a file with Ctrl-Z, and some transfers pad it with zeros.
std::string_view without_padding(std::string_view text) {
  return text.substr(0, text.find_last_not_of("\0\x1A"sv) + 1);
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

void tidy(std::string& text) {
  text.erase(0, text.size() - without_marks(text).size());
  // One byte of padding is half a character in UTF-16.
  if (text.ends_with(kReplacement)) text.resize(text.size() - kReplacement.size());
  text.resize(without_padding(text).size());
  unify_line_ends(text);
}

Place place_after(std::string start) {
  unify_line_ends(start);
  return LineIndex(start).place_at(start.size());
}

char lower_case(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

}  // namespace

std::string decode_text(ByteView bytes, Warnings& warnings, const std::string& declared) {
  const std::string_view raw = without_marks(text_of(bytes));
  // Editors that save as Unicode leave the declaration as it was, so the bytes have the last word.
  const std::optional<std::string> unicode = detect_unicode(bytes_of(without_padding(raw)));
  const std::optional<std::string> legacy = legacy_encoding(declared);
  std::string text = to_utf8(bytes_of(raw), unicode.value_or(legacy.value_or(kWindows1252)));
  tidy(text);

  if (unicode && legacy) {
    warnings.add(Place::line(1), "it declares the encoding {} but is {}, and was read as that",
                 quote(declared), *unicode);
  } else if (legacy) {
    const std::size_t lost = std::min(text.find(kReplacement), text.find('\x1A'));
    if (lost != std::string::npos) {
      fail(place_after(text.substr(0, lost)), "the text is not in {}, the encoding it declares",
           quote(declared));
    }
  } else if (!unicode && !is_utf8(raw)) {
    const auto stray = utf8::find_invalid(raw.begin(), raw.end());
    warnings.add(place_after({raw.begin(), stray}),
                 "byte {:#04x} is not UTF-8, so the whole file was read as Windows-1252; if names "
                 "look wrong, save it as UTF-8",
                 static_cast<std::uint8_t>(*stray));
  }
  return text;
}

std::string decode_text(ByteView bytes) {
  Warnings unheard;
  return decode_text(bytes, unheard);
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
