// JSON for reports and replies.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace posewire::json {

using Json = nlohmann::ordered_json;  // Keys keep the order in which they are given.

// On one line. A whole number has no ".0", so that a reader may take it as an integer, and one that
// is not finite is null. Text that is not UTF-8, such as a file's name, is made printable.
std::string dump(Json value);

}  // namespace posewire::json
