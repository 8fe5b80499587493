#pragma once

#include <posewire/result.h>

#include <array>
#include <cstdint>
#include <vector>

#include "common/base/bytes.h"
#include "server/physics/geometry.h"

namespace posewire::physics {

inline constexpr std::size_t kMostTriangles = 500'000;  // Of one solid.
inline constexpr std::size_t kMostVertices = 3 * kMostTriangles;

// In the world's coordinates.
struct TriangleMesh {
  std::vector<Vector> vertices;
  std::vector<std::array<std::uint32_t, 3>> triangles;
};

// That it has triangles, is within the limits and the world, and has every vertex that it names.
Status check(const TriangleMesh& mesh);

// The form that saved state holds, in place of a glTF with all its images. Unlike a glTF it keeps
// doubles: a mark, two 32-bit counts, the vertices and the triangles, all little-endian.
Bytes encode(const TriangleMesh& mesh);
bool is_encoded_mesh(ByteView bytes);
Result<TriangleMesh> decode_mesh(ByteView bytes);

}  // namespace posewire::physics
