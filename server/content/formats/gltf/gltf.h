// glTF 2.0: the node tree, its animations and the shapes of its meshes.
#pragma once

#include <string_view>

#include "common/base/bytes.h"
#include "server/content/formats/draft.h"
#include "server/physics/triangle_mesh.h"

namespace posewire::formats::gltf {

bool is_glb(ByteView bytes);
Draft read_glb(ByteView bytes, ImportContext& context);

// Takes the result of decode_text.
Draft read_gltf(std::string_view text, ImportContext& context);

// The triangles of a GLB or of a glTF, for a solid.
physics::TriangleMesh read_triangles(ByteView bytes, ImportContext& context);

// A GLB or a glTF as pack() gives it. Empty for any other file, and for one without meshes.
Bytes pack_meshes(ByteView bytes, ImportContext& context);

}  // namespace posewire::formats::gltf
