#pragma once

#include "server/content/formats/gltf/accessors.h"
#include "server/content/formats/gltf/nodes.h"
#include "server/physics/triangle_mesh.h"

namespace posewire::formats::gltf {

// Every triangle of the file's scene, where its nodes put it at rest.
physics::TriangleMesh read_level(const Json& root, const Nodes& nodes, Accessors& accessors);

}  // namespace posewire::formats::gltf
