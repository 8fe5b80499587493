#pragma once

#include <vector>

#include "server/content/fbx_reader/nodes.h"

namespace posewire::fbx {

// Gives the joints their flesh, from the skinned meshes. There is one joint for each of the nodes,
// and `metres` is the length of the file's unit.
void add_flesh(const aiScene& scene, std::span<const Node> nodes, float metres,
               std::vector<anim::Joint>& joints);

}  // namespace posewire::fbx
