#include "common/base/text.h"

#include <utf8.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

#include "common/base/error.h"
#include "common/base/limits.h"

namespace posewire {
namespace {

bool is_control(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0);
}

void append_escaped(std::string& text, std::string_view bytes) {
  for (const char byte : bytes) text += fmt::format("\\x{:02x}", static_cast<std::uint8_t>(byte));
}

char fold_case(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

// How far names are from one of 1 to 64 bytes, whatever their case.
class NameDistance {
 public:
  static constexpr std::size_t kLongestName = 64;

  explicit NameDistance(std::string_view name) : length_(name.size()) {
    for (std::size_t index = 0; index < length_; ++index)
      places_[static_cast<std::uint8_t>(fold_case(name[index]))] |= std::uint64_t{1} << index;
  }

  // People often leave off a prefix such as "hero/" or "DEF-", so a matching end counts as close.
  std::size_t to(std::string_view candidate) const {
    const std::size_t whole = edits_to(candidate);
    if (candidate.size() <= length_) return whole;
    // Closer still is the same word with a short ending, as "looped" is to "loop".
    if (whole <= 2 && edits_to(candidate.substr(0, length_)) == 0) return 0;
    return std::min(whole, 1 + edits_to(candidate.substr(candidate.size() - length_)));
  }

 private:
  // Levenshtein distance by Myers's method: a column of the table is two words, with a bit where it
  // rises or falls from the row above, so a letter costs one step however long the name is.
  std::size_t edits_to(std::string_view candidate) const {
    std::uint64_t rises = ~std::uint64_t{0};
    std::uint64_t falls = 0;
    std::size_t distance = length_;
    for (const char letter : candidate) {
      const std::uint64_t matches = places_[static_cast<std::uint8_t>(fold_case(letter))];
      const std::uint64_t level = (((matches & rises) + rises) ^ rises) | matches | falls;
      const std::uint64_t gains = falls | ~(level | rises);
      const std::uint64_t losses = level & rises;
      distance = distance + (gains >> (length_ - 1) & 1) - (losses >> (length_ - 1) & 1);
      falls = (gains << 1 | 1) & level;
      rises = losses << 1 | ~(gains << 1 | 1 | level);
    }
    return distance;
  }

  std::size_t length_;
  std::array<std::uint64_t, 256> places_{};  // For each byte, a bit wherever the name has it.
};

}  // namespace

bool is_utf8(std::string_view text) {
  return utf8::is_valid(text.begin(), text.end());
}

std::string printable(std::string_view text) {
  std::string result;
  for (auto next = text.begin(); next != text.end();) {
    const auto valid_end = utf8::find_invalid(next, text.end());
    while (next != valid_end) {
      const auto start = next;
      if (is_control(utf8::unchecked::next(next))) {
        append_escaped(result, {start, next});
      } else {
        result.append(start, next);
      }
    }
    if (next == text.end()) break;
    append_escaped(result, {next, next + 1});
    ++next;
  }
  return result;
}

std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 96;
  return fmt::format("'{}{}'", printable(text.substr(0, kLongest)),
                     text.size() > kLongest ? "..." : "");
}

Status check_name(std::string_view kind, std::string_view name) {
  if (name.empty()) return invalid("the {} name is empty", kind);
  if (name.size() > limits::kNameBytes) {
    return make_error(ErrorCode::kLimit, "the {} name {} is over the limit of {} bytes", kind,
                      quote(name), limits::kNameBytes);
  }
  if (!is_utf8(name)) return invalid("the {} name {} is not UTF-8", kind, quote(name));
  return {};
}

bool is_near_miss(std::string_view name, std::string_view known) {
  constexpr std::size_t kShortest = 4;
  if (name == known || known.size() < kShortest) return false;
  while (!name.empty() && !known.empty() && fold_case(name.front()) == fold_case(known.front())) {
    name.remove_prefix(1);
    known.remove_prefix(1);
  }
  const bool at_the_end = name.empty() || known.empty();
  while (!name.empty() && !known.empty() && fold_case(name.back()) == fold_case(known.back())) {
    name.remove_suffix(1);
    known.remove_suffix(1);
  }
  if (name.size() == 2 && known.size() == 2) return name[0] == known[1] && name[1] == known[0];
  if (name.size() + known.size() != 1) return name.empty() && known.empty();
  const char letter = name.empty() ? known[0] : name[0];
  // "speedX" and "speed2" are names of their own.
  return (letter >= 'a' && letter <= 'z') || (!at_the_end && (letter < '0' || letter > '9'));
}

Error unknown_name(std::string_view kind, std::string_view name,
                   std::span<const std::string_view> known) {
  Error error = make_error(ErrorCode::kNotFound, "unknown {} {}", kind, quote(name));
  // A peer can ask for this, so a search that would be long is not made.
  constexpr std::size_t kMostBytesSearched = 64 << 10;
  std::size_t bytes = 0;
  for (const std::string_view candidate : known) bytes += candidate.size();
  if (name.empty() || name.size() > NameDistance::kLongestName || bytes > kMostBytesSearched)
    return error;

  const NameDistance from_name(name);
  std::size_t best_distance = std::numeric_limits<std::size_t>::max();
  std::string_view best;
  for (const std::string_view candidate : known) {
    const std::size_t distance = from_name.to(candidate);
    if (distance < best_distance || (distance == best_distance && candidate < best)) {
      best_distance = distance;
      best = candidate;
    }
  }
  if (!best.empty()) error.message += fmt::format("; did you mean {}?", quote(best));
  return error;
}

}  // namespace posewire
