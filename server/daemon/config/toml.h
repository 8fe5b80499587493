// TOML as JSON, so that a room's settings are read alike from the file and from a request.
#pragma once

#include <posewire/result.h>

#include <nlohmann/json_fwd.hpp>
#include <string_view>

#include "server/daemon/config/table_reader.h"

namespace posewire::daemon {

// `lines` points into `document`. A date or time becomes null. An error begins "line N: ".
Status parse_toml(std::string_view text, nlohmann::json& document, SourceLines& lines);

}  // namespace posewire::daemon
