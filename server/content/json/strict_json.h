#pragma once

#include <posewire/result.h>

#include <string_view>

namespace posewire::json {

// Finds what protobuf's JSON reader would place badly or let pass: a syntax error, which is given
// its line; a repeated key; a null or an array inside an array; and nesting without end.
Status check_strictly(std::string_view text);

}  // namespace posewire::json
