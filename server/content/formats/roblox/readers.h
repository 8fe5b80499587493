// The three ways that Roblox content is written down, each read into the same tree.
#pragma once

#include <string_view>

#include "common/base/bytes.h"
#include "server/content/formats/diagnostics.h"
#include "server/content/formats/import.h"
#include "server/content/formats/roblox/instances.h"

namespace posewire::formats {
class XmlDocument;
}

namespace posewire::formats::roblox {

inline constexpr std::string_view kBinaryMagic = "<roblox!";

Tree read_xml_tree(const XmlDocument& xml, Warnings& warnings);
Tree read_binary_tree(ByteView bytes, Warnings& warnings);

// An Animation Converter module, as a tree of one KeyframeSequence named `name`.
Tree read_module_tree(std::string_view source, std::string_view name, const ImportOptions& options,
                      Warnings& warnings);

}  // namespace posewire::formats::roblox
