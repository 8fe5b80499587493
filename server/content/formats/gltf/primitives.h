#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "common/base/math.h"
#include "server/content/formats/gltf/accessors.h"

namespace posewire::formats::gltf {

// The surface of a mesh's primitive. Points and lines have none.
struct Primitive {
  std::vector<glm::vec3> vertices;
  std::vector<std::array<std::uint32_t, 3>> triangles;
};

// As its accessors declare, with nothing read.
std::size_t count_triangles(const Json& root, const Json& primitive);

Primitive read_primitive(const Json& root, const Json& primitive, Accessors& accessors);

}  // namespace posewire::formats::gltf
