// Between JSON and the binary form of a message of the schema, such as "Batch". Thread-safe.
#pragma once

#include <posewire/result.h>

#include <string>
#include <string_view>

#include "common/base/bytes.h"

namespace posewire::json {

// Takes text in any common encoding. An unknown field is an error, which names its place.
Result<std::string> to_binary(std::string_view message, ByteView json);

// With the schema's snake_case names.
Result<std::string> from_binary(std::string_view message, const std::string& binary);

}  // namespace posewire::json
