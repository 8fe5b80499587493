// glTF 2.0: the node tree and its animations. Images are never read, nor are meshes' vertices.
#pragma once

#include <string_view>

#include "common/base/bytes.h"
#include "server/content/formats/draft.h"

namespace posewire::formats::gltf {

bool is_glb(ByteView bytes);
Draft read_glb(ByteView bytes, ImportContext& context);

// Takes the result of decode_text.
Draft read_gltf(std::string_view text, ImportContext& context);

}  // namespace posewire::formats::gltf
