#pragma once

#include <vector>

#include "server/content/formats/gltf/accessors.h"
#include "server/content/formats/gltf/nodes.h"

namespace posewire::formats::gltf {

// Gives the joints that `nodes` made their flesh, from the skinned meshes. If any of those cannot
// be read, as when its buffer was not shipped, the joints get none: half a body is worse.
void add_flesh(const Json& root, const Nodes& nodes, Accessors& accessors,
               std::vector<anim::Joint>& joints);

}  // namespace posewire::formats::gltf
