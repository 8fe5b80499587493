// Between JSON and the binary form of a message of the schema, such as "Batch". Thread-safe.
#pragma once

#include <posewire/result.h>

#include <string>
#include <string_view>

#include "common/base/bytes.h"

namespace posewire::json {

// An unknown field, or text that is not UTF-8, is an error that names its place.
Result<std::string> to_binary(std::string_view message, ByteView json);

// With the schema's snake_case names.
Result<std::string> from_binary(std::string_view message, const std::string& binary);

}  // namespace posewire::json
