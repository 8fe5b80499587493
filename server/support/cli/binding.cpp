#include "server/support/cli/binding.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "common/base/error.h"
#include "common/base/text.h"

namespace posewire::cli {
namespace {

template <typename Number>
bool read_number(std::string_view text, Number& value) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

Status check_range(double value, Range range) {
  if (value < range.least) return invalid("{} is below the least allowed, {}", value, range.least);
  if (value > range.most) return invalid("{} is above the most allowed, {}", value, range.most);
  return {};
}

}  // namespace

Result<std::filesystem::path> Syntax<std::filesystem::path>::parse(std::string_view text, Range) {
  if (text.empty()) return invalid("the path is empty");
  return std::filesystem::path(text);
}

Result<double> Syntax<double>::parse(std::string_view text, Range range) {
  double value = 0;
  if (!read_number(text, value) || !std::isfinite(value)) {
    const bool comma = text.find(',') != std::string_view::npos;
    return invalid("{} is not a finite number{}", quote(text),
                   comma ? "; write decimals with a point" : "");
  }
  if (const Status within = check_range(value, range); !within) return within.error();
  return value;
}

std::string Syntax<double>::show(double value) {
  return fmt::format("{}", value);
}

Result<std::int64_t> parse_whole_number(std::string_view text, Range range, std::int64_t least,
                                        std::uint64_t most) {
  std::int64_t value = 0;
  if (!read_number(text, value)) return invalid("{} is not a whole number", quote(text));
  range.least = std::max(range.least, static_cast<double>(least));
  range.most = std::min(range.most, static_cast<double>(most));
  if (const Status within = check_range(static_cast<double>(value), range); !within) {
    return within.error();
  }
  return value;
}

Binding::Binding(bool* flag)
    : kind(Kind::kFlag), assign([flag](std::string_view text, Range) -> Status {
        const bool on = text == "true" || text == "1";
        if (!on && text != "false" && text != "0") {
          return invalid("{} is not true or false", quote(text));
        }
        *flag = on;
        return {};
      }) {}

}  // namespace posewire::cli
