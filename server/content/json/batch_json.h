// A batch as JSON in UTF-8: {"commands": [{"play": {...}}], "tick": 90, "key": "..."}.
#pragma once

#include <posewire/commands.h>
#include <posewire/result.h>

#include <string>

#include "common/base/bytes.h"

namespace posewire::json {

Result<Batch> parse_batch(ByteView json);
Result<std::string> to_json(const Batch& batch);

}  // namespace posewire::json
