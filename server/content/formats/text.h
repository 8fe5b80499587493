// Text as people save it: any encoding, any line ends, any letter case.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/bytes.h"
#include "server/content/formats/diagnostics.h"

namespace posewire::formats {

// To UTF-8 with "\n" line ends and no byte-order mark, from UTF-8, UTF-16 or UTF-32. Text in none
// of those is in the `declared` encoding or else, with a warning, in Windows-1252. It fails only
// where the bytes are not what was declared.
std::string decode_text(ByteView bytes, Warnings& warnings, const std::string& declared = {});

// The same for a name or a glance at a file, where there is nobody to warn. Never fails.
std::string decode_text(ByteView bytes);

constexpr bool is_space(char letter) {
  return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

// Replaces the no-break spaces of text that was copied from a web page.
std::string with_plain_spaces(std::string_view text);

std::string_view trim(std::string_view text);

// These ignore the case of ASCII letters.
bool same_word(std::string_view first, std::string_view second);
bool starts_with_word(std::string_view text, std::string_view word);

// Finds the line of an offset into decoded text.
class LineIndex {
 public:
  explicit LineIndex(std::string_view text);

  std::size_t line_at(std::size_t offset) const;  // From 1.
  Place place_at(std::size_t offset) const { return Place::line(line_at(offset)); }

 private:
  std::vector<std::uint32_t> line_ends_;
};

}  // namespace posewire::formats
