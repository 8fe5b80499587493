// Roblox models and places, in XML and binary, and Animation Converter modules.
#pragma once

#include <string_view>

#include "common/base/bytes.h"
#include "server/content/formats/draft.h"

namespace posewire::formats {

class XmlDocument;

bool is_roblox_binary(ByteView bytes);
Draft read_roblox_binary(ByteView bytes, ImportContext& context);

// For a document whose root is <roblox>.
Draft read_roblox_xml(const XmlDocument& xml, ImportContext& context);

// Both take the result of decode_text.
bool is_roblox_module(std::string_view text);
Draft read_roblox_module(std::string_view text, ImportContext& context);

}  // namespace posewire::formats
