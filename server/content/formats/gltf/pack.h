// Writes GLB files.
#pragma once

#include <string_view>

#include "server/content/formats/gltf/accessors.h"

namespace posewire::formats::gltf {

// Pads the end to a multiple of four bytes.
void append_aligned(Bytes& out, ByteView bytes, std::uint8_t padding);

Bytes join_glb(std::string_view json, ByteView binary);

// The document with every buffer view and image in the binary chunk, and meshopt's decoded. All
// indices stay as they are. `root` is that of `text`.
Bytes pack(std::string_view text, const Json& root, Accessors& accessors, Warnings& warnings);

}  // namespace posewire::formats::gltf
