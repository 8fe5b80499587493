// Character encodings, which ICU tells apart and converts. Input is at most limits::kFileBytes.
#pragma once

#include <optional>
#include <string>

#include "common/base/bytes.h"

namespace posewire::formats {

// It has printable characters where Latin-1 has control codes that nobody types.
inline constexpr const char* kWindows1252 = "windows-1252";

// "UTF-8", "UTF-16LE" and so on, with or without a byte-order mark. Nothing for plain ASCII or for
// a legacy encoding.
std::optional<std::string> detect_unicode(ByteView bytes);

// The legacy encoding that a label such as "Shift_JIS" names. Nothing for an unknown label, or for
// ASCII or Unicode, whose labels are often left over from before a file was edited.
std::optional<std::string> legacy_encoding(const std::string& label);

// `encoding` is one of the above. Bytes that are no character in it become U+FFFD or U+001A.
std::string to_utf8(ByteView bytes, const std::string& encoding);

}  // namespace posewire::formats
