// Numbers in text, read the same in every locale. Padding and a leading "+" are allowed.
#pragma once

#include <posewire/result.h>

#include <cstdint>
#include <string_view>

namespace posewire::formats {

// Any finite number.
Result<double> parse_number(std::string_view text);

// A number within limits::kMagnitude.
Result<double> parse_in_range(std::string_view text);
Result<float> parse_float(std::string_view text);

// A whole number, which may be written as "12.0".
Result<std::int64_t> parse_integer(std::string_view text);

}  // namespace posewire::formats
