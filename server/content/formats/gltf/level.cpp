#include "server/content/formats/gltf/level.h"

#include <limits>
#include <map>

#include "server/content/formats/gltf/primitives.h"

namespace posewire::formats::gltf {
namespace {

// In doubles, since a node may put a building 100 km from the origin.
glm::dmat4 precise_transform_of(const Json& node) {
  const Trs transform = transform_of(node);
  const Json stored = node["matrix"];
  glm::dmat4 matrix = glm::mat4_cast(physics::widen(transform.rotation));
  for (int axis = 0; axis < 3; ++axis) matrix[axis] *= transform.scale[axis];
  const bool has_parts = node["rotation"] || node["scale"];
  for (int index = has_parts ? 12 : 0; stored && index < 15; ++index)
    matrix[index / 4][index % 4] = stored.item(static_cast<std::size_t>(index)).number();
  const Json translation = node["translation"];
  for (int axis = 0; translation && axis < 3; ++axis)
    matrix[3][axis] = translation.item(static_cast<std::size_t>(axis)).number();
  return matrix;
}

// Each mesh that the scene shows, with all the places in which it does.
std::map<std::size_t, std::vector<glm::dmat4>> list_instances(const Json& root,
                                                              const Nodes& nodes) {
  const Json all = root["nodes"];
  const bool has_scene = root["scenes"].size() > 0;
  std::vector<bool> shown(all.size(), !has_scene);
  if (has_scene) {
    const Json scene = root["scene"] ? root["scenes"].item(root["scene"]) : root["scenes"].item(0);
    for (std::size_t item = 0; item < scene["nodes"].size(); ++item)
      shown[scene["nodes"].item(item).index_into(all)] = true;
  }
  std::vector<glm::dmat4> placed(all.size());
  std::map<std::size_t, std::vector<glm::dmat4>> instances;
  for (const std::size_t index : nodes.parents_first()) {
    const Json node = all.item(index);
    const std::optional<std::size_t> parent = nodes.parent(index);
    placed[index] = (parent ? placed[*parent] : glm::dmat4(1)) * precise_transform_of(node);
    if (parent && shown[*parent]) shown[index] = true;
    if (!shown[index] || !node["mesh"]) continue;
    if (node["extensions"]["EXT_mesh_gpu_instancing"])
      fail(node.place(), "EXT_mesh_gpu_instancing is not read; export each instance as a node");
    instances[node["mesh"].index_into(root["meshes"])].push_back(placed[index]);
  }
  return instances;
}

// Without the vertices that no triangle uses, as primitives often share one long list.
Primitive compacted(const Primitive& primitive) {
  constexpr auto kUnused = std::numeric_limits<std::uint32_t>::max();
  std::vector<std::uint32_t> places(primitive.vertices.size(), kUnused);
  Primitive result{.triangles = primitive.triangles};
  for (auto& corners : result.triangles) {
    for (std::uint32_t& corner : corners) {
      if (places[corner] == kUnused) {
        places[corner] = static_cast<std::uint32_t>(result.vertices.size());
        result.vertices.push_back(primitive.vertices[corner]);
      }
      corner = places[corner];
    }
  }
  return result;
}

void add_instance(const Primitive& primitive, const glm::dmat4& placed,
                  physics::TriangleMesh& out) {
  const auto first = static_cast<std::uint32_t>(out.vertices.size());
  for (const glm::vec3& vertex : primitive.vertices)
    out.vertices.emplace_back(placed * glm::dvec4(vertex, 1));
  for (const auto& [a, b, c] : primitive.triangles)
    out.triangles.push_back({first + a, first + b, first + c});
}

}  // namespace

physics::TriangleMesh read_level(const Json& root, const Nodes& nodes, Accessors& accessors) {
  const auto instances = list_instances(root, nodes);
  const auto for_each_primitive = [&](const auto& visit) {
    for (const auto& [mesh, places] : instances) {
      const Json primitives = root["meshes"].item(mesh)["primitives"];
      for (std::size_t item = 0; item < primitives.size(); ++item)
        visit(primitives.item(item), places);
    }
  };
  // Counted first, so that a refusal reads no vertex.
  double total = 0;
  for_each_primitive([&](const Json& primitive, const auto& places) {
    total +=
        static_cast<double>(count_triangles(root, primitive)) * static_cast<double>(places.size());
  });
  if (total > physics::kMostTriangles) {
    fail_limit({}, "its {:.0f} triangles are over the limit of {} for a solid", total,
               physics::kMostTriangles);
  }
  physics::TriangleMesh level;
  for_each_primitive([&](const Json& primitive, const auto& places) {
    const Primitive surface = compacted(read_primitive(root, primitive, accessors));
    if (surface.triangles.empty()) return;
    for (const glm::dmat4& placed : places) add_instance(surface, placed, level);
  });
  return level;
}

}  // namespace posewire::formats::gltf
