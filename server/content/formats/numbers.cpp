#include "server/content/formats/numbers.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

#include "common/base/error.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "server/content/formats/text.h"

namespace posewire::formats {
namespace {

template <typename Number>
std::errc read_whole(std::string_view text, Number& value) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return end == text.data() + text.size() ? error : std::errc::invalid_argument;
}

Error not_a_number(std::string_view text) {
  if (text.empty()) return invalid("a number is missing");
  std::string with_point(text);
  std::ranges::replace(with_point, ',', '.');
  if (double value = 0; read_whole(with_point, value) == std::errc()) {
    return invalid("{} has a decimal comma; write {}", quote(text), quote(with_point));
  }
  return invalid("{} is not a number", quote(text));
}

}  // namespace

Result<double> parse_number(std::string_view text) {
  text = trim(text);
  double value = 0;
  const std::errc error = read_whole(text, value);
  if (error == std::errc::result_out_of_range) return invalid("{} is out of range", quote(text));
  if (error != std::errc()) return not_a_number(text);
  if (!std::isfinite(value)) return invalid("{} is not a finite number", quote(text));
  return value;
}

Result<double> parse_in_range(std::string_view text) {
  Result<double> value = parse_number(text);
  if (value && std::abs(*value) > limits::kMagnitude) {
    return invalid("{} is out of range; the limit is {:g}", quote(trim(text)), limits::kMagnitude);
  }
  return value;
}

Result<float> parse_float(std::string_view text) {
  const Result<double> value = parse_in_range(text);
  if (!value) return value.error();
  return static_cast<float>(*value);
}

Result<std::int64_t> parse_integer(std::string_view text) {
  text = trim(text);
  if (std::int64_t exact = 0; read_whole(text, exact) == std::errc()) return exact;
  const Result<double> value = parse_number(text);
  if (!value) return value.error();
  if (std::abs(*value) > 0x1p53) return invalid("{} is out of range", quote(text));
  if (*value != std::trunc(*value)) return invalid("{} is not a whole number", quote(text));
  return static_cast<std::int64_t>(*value);
}

}  // namespace posewire::formats
