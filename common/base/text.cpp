#include "common/base/text.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

#include "common/base/error.h"
#include "common/base/limits.h"

namespace posewire {
namespace {

// The length of the UTF-8 sequence that starts `text`, or 0 if it is not a valid one.
std::size_t sequence_length(std::string_view text) {
  const auto lead = static_cast<std::uint8_t>(text[0]);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (text.size() < length) return 0;
  std::uint32_t code = lead & (0xFFU >> (length + 1));
  for (const char next : text.substr(1, length - 1)) {
    if ((static_cast<std::uint8_t>(next) & 0xC0) != 0x80) return 0;
    code = code << 6 | (static_cast<std::uint8_t>(next) & 0x3FU);
  }
  const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return overlong || surrogate || code > 0x10FFFF ? 0 : length;
}

bool is_control(std::string_view sequence) {
  const auto lead = static_cast<std::uint8_t>(sequence[0]);
  const bool c1 = lead == 0xC2 && static_cast<std::uint8_t>(sequence[1]) < 0xA0;
  return lead < 0x20 || lead == 0x7F || c1;
}

char fold_case(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 0; i < to.size(); ++i) {
      const std::size_t replace = diagonal + (fold_case(letter) == fold_case(to[i]) ? 0 : 1);
      diagonal = row[i + 1];
      row[i + 1] = std::min({replace, row[i] + 1, row[i + 1] + 1});
    }
  }
  return row.back();
}

// People often leave off a prefix such as "hero/" or "DEF-", so a matching end counts as close.
std::size_t name_distance(std::string_view name, std::string_view candidate) {
  const std::size_t whole = edit_distance(name, candidate);
  if (candidate.size() <= name.size()) return whole;
  return std::min(whole, 1 + edit_distance(name, candidate.substr(candidate.size() - name.size())));
}

}  // namespace

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const std::size_t length = sequence_length(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    std::size_t length = sequence_length(text);
    if (length == 0 || is_control(text)) {
      result += fmt::format("\\x{:02x}", static_cast<std::uint8_t>(text[0]));
      length = 1;
    } else {
      result += text.substr(0, length);
    }
    text.remove_prefix(length);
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

Error unknown_name(std::string_view kind, std::string_view name,
                   std::span<const std::string_view> known) {
  Error error = make_error(ErrorCode::kNotFound, "unknown {} {}", kind, quote(name));
  // A peer can ask for this, so the search has a bounded cost.
  std::size_t steps_left = 2'000'000;
  std::size_t best_distance = std::numeric_limits<std::size_t>::max();
  std::string_view best;
  for (const std::string_view candidate : known) {
    const std::size_t steps = (name.size() + 1) * (candidate.size() + 1);
    if (steps > steps_left) break;
    steps_left -= steps;
    const std::size_t distance = name_distance(name, candidate);
    if (distance < best_distance || (distance == best_distance && candidate < best)) {
      best_distance = distance;
      best = candidate;
    }
  }
  if (!best.empty()) error.message += fmt::format("; did you mean {}?", quote(best));
  return error;
}

}  // namespace posewire
