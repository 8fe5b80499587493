// FBX, by way of the program posewire-fbx. That uses assimp, which trusts its input, so it runs as
// a child process with limits, and never on what came over a network.
#pragma once

#include <string_view>

#include "server/content/formats/draft.h"

namespace posewire::formats {

bool is_fbx_binary(ByteView bytes);
bool is_fbx_text(std::string_view text);

Draft read_fbx(ByteView bytes, ImportContext& context);

}  // namespace posewire::formats
