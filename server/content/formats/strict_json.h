#pragma once

#include <posewire/result.h>

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string_view>

namespace posewire::formats {

// The JSON object in `text`, without a byte-order mark before it or padding after it. It refuses
// what a JSON reader would place badly or let pass: a syntax error, which is given its line; text
// that is not UTF-8; a repeated key; a null or an array inside an array; and nesting without end.
// `on_key` is told of each key in the order of the text, with the path of its object.
using OnKey = std::function<void(const std::string& object, const std::string& key)>;
Result<std::string_view> check_strictly(std::string_view text, const OnKey& on_key = nullptr);

// Checks as above.
Result<nlohmann::json> parse_object(std::string_view text);

}  // namespace posewire::formats
