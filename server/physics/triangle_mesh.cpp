#include "server/physics/triangle_mesh.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "common/base/error.h"
#include "common/base/limits.h"

namespace posewire::physics {
namespace {

static_assert(std::endian::native == std::endian::little && sizeof(Vector) == 3 * sizeof(double));

constexpr std::array<std::uint8_t, 8> kMeshMark{'P', 'W', 'M', 'E', 'S', 'H', 0, 1};

struct MeshHeader {
  std::array<std::uint8_t, 8> mark = kMeshMark;
  std::uint32_t vertices = 0;
  std::uint32_t triangles = 0;
};

Status check_counts(std::size_t vertices, std::size_t triangles) {
  if (triangles == 0 || vertices == 0) return invalid("the mesh has no triangles");
  if (triangles <= kMostTriangles && vertices <= kMostVertices) return {};
  return make_error(ErrorCode::kLimit, "the mesh is over the limit of {} triangles or {} vertices",
                    kMostTriangles, kMostVertices);
}

template <typename Item>
void append_items(std::span<const Item> items, Bytes& out) {
  const std::size_t start = out.size();
  out.resize(start + items.size_bytes());
  if (!items.empty()) std::memcpy(&out[start], items.data(), items.size_bytes());
}

}  // namespace

Status check(const TriangleMesh& mesh) {
  if (Status counted = check_counts(mesh.vertices.size(), mesh.triangles.size()); !counted)
    return counted;
  for (const Vector& vertex : mesh.vertices) {
    if (!glm::all(glm::lessThanEqual(glm::abs(vertex), Vector(limits::kWorldExtent)))) {
      return invalid("a vertex is not finite, or is over the limit of {:g} m from the origin",
                     limits::kWorldExtent);
    }
  }
  for (const auto& corners : mesh.triangles) {
    if (const std::uint32_t last = std::ranges::max(corners); last >= mesh.vertices.size())
      return invalid("a triangle names vertex {} of only {}", last, mesh.vertices.size());
  }
  return {};
}

Bytes encode(const TriangleMesh& mesh) {
  const MeshHeader header{.vertices = static_cast<std::uint32_t>(mesh.vertices.size()),
                          .triangles = static_cast<std::uint32_t>(mesh.triangles.size())};
  Bytes bytes;
  append_items(std::span(&header, 1), bytes);
  append_items(std::span(mesh.vertices), bytes);
  append_items(std::span(mesh.triangles), bytes);
  return bytes;
}

bool is_encoded_mesh(ByteView bytes) {
  return bytes.size() >= sizeof(MeshHeader) &&
         std::ranges::equal(bytes.first(kMeshMark.size()), kMeshMark);
}

Result<TriangleMesh> decode_mesh(ByteView bytes) {
  if (!is_encoded_mesh(bytes)) return invalid("it is not a saved mesh");
  MeshHeader header;
  std::memcpy(&header, bytes.data(), sizeof header);
  if (Status counted = check_counts(header.vertices, header.triangles); !counted)
    return counted.error();
  TriangleMesh mesh;
  const std::size_t vertex_bytes = header.vertices * sizeof(Vector);
  const std::size_t triangle_bytes = header.triangles * sizeof(mesh.triangles[0]);
  if (bytes.size() != sizeof header + vertex_bytes + triangle_bytes)
    return invalid("the saved mesh has the wrong length; is it cut off?");
  mesh.vertices.resize(header.vertices);
  mesh.triangles.resize(header.triangles);
  std::memcpy(mesh.vertices.data(), &bytes[sizeof header], vertex_bytes);
  std::memcpy(mesh.triangles.data(), &bytes[sizeof header + vertex_bytes], triangle_bytes);
  return mesh;
}

}  // namespace posewire::physics
