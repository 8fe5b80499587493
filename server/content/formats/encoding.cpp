#include "server/content/formats/encoding.h"

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string_view>

#include "common/base/text.h"

namespace posewire::formats {
namespace {

// ICU's detector is asked only about UTF-16 and UTF-32. Between UTF-8 and the legacy encodings it
// goes by the frequency of letters in prose, and takes some glTF files in valid UTF-8 for Latin-1.
std::optional<std::string> detect_wide(std::string_view text) {
  constexpr std::size_t kBytesNeeded = 64;       // A whole file would double an import's time.
  constexpr std::int32_t kLeastConfidence = 30;  // Two ASCII letters. Any bytes at all score 10.
  const std::string_view start = text.substr(0, kBytesNeeded);
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), start.data(), static_cast<std::int32_t>(start.size()),
                 &status);
  std::int32_t count = 0;
  const UCharsetMatch** best_first = ucsdet_detectAll(detector.getAlias(), &count, &status);
  for (const UCharsetMatch* match : std::span(best_first, static_cast<std::size_t>(count))) {
    if (ucsdet_getConfidence(match, &status) < kLeastConfidence) break;
    std::string name = ucsdet_getName(match, &status);
    if (name.starts_with("UTF-16") || name.starts_with("UTF-32")) return name;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> detect_unicode(ByteView bytes) {
  if (auto wide = detect_wide(text_of(bytes))) return wide;
  const bool is_ascii = std::ranges::all_of(bytes, [](std::uint8_t byte) { return byte < 0x80; });
  if (!is_ascii && is_utf8(text_of(bytes))) return "UTF-8";
  return std::nullopt;
}

std::optional<std::string> legacy_encoding(const std::string& label) {
  UErrorCode status = U_ZERO_ERROR;
  // Only a known alias is opened, since ICU would take any other name for that of a data file.
  const char* name = ucnv_getAlias(label.c_str(), 0, &status);
  if (name == nullptr) return std::nullopt;
  const icu::LocalUConverterPointer converter(ucnv_open(name, &status));
  if (converter.getAlias() == nullptr) return std::nullopt;
  switch (ucnv_getType(converter.getAlias())) {
    case UCNV_LATIN_1: return kWindows1252;
    case UCNV_SBCS:
    case UCNV_MBCS:
    case UCNV_ISO_2022:
    case UCNV_HZ: return name;
    default: return std::nullopt;
  }
}

std::string to_utf8(ByteView bytes, const std::string& encoding) {
  if (bytes.empty()) return {};
  std::string text(bytes.size(), '\0');
  const std::string_view source = text_of(bytes);
  UErrorCode status = U_ZERO_ERROR;
  do {  // A second time, if the first finds that the text needs more room.
    status = U_ZERO_ERROR;
    text.resize(static_cast<std::size_t>(
        ucnv_convert("UTF-8", encoding.c_str(), text.data(), static_cast<std::int32_t>(text.size()),
                     source.data(), static_cast<std::int32_t>(source.size()), &status)));
  } while (status == U_BUFFER_OVERFLOW_ERROR);
  if (U_FAILURE(status) != 0) throw std::runtime_error(u_errorName(status));
  return text;
}

}  // namespace posewire::formats
