#pragma once

#include "server/content/fbx_reader/nodes.h"

namespace posewire::fbx {

// The nodes that any take moves.
std::set<std::string> animated_names(const aiScene& scene);

// The rig, with the morph targets that takes key as its properties, and a clip for each take.
Result<anim::Bundle> read_takes(const aiScene& scene, const Nodes& nodes, const Warn& warn);

}  // namespace posewire::fbx
