// Biovision hierarchy: a skeleton and one take of motion capture.
#pragma once

#include <string_view>

#include "server/content/formats/draft.h"

namespace posewire::formats {

// Both take the result of decode_text.
bool is_bvh(std::string_view text);
Draft read_bvh(std::string_view text, ImportContext& context);

}  // namespace posewire::formats
