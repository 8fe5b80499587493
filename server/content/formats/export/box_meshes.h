// Something to look at for each joint.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/anim/data/bundle.h"

namespace posewire::formats::gltf {

// Triangles in a joint's own space.
struct Mesh {
  std::vector<glm::vec3> positions;
  std::vector<glm::vec3> normals;
  std::vector<std::uint16_t> indices;
  glm::vec4 color = anim::Box().color;

  bool empty() const { return positions.empty(); }
  void add_box(const glm::vec3& size, const Rigid& offset);
};

// One mesh, perhaps empty, for each joint: its own box. In a skeleton, which has few boxes or
// none, the other joints get a cube and a bar to each child.
std::vector<Mesh> box_meshes(const anim::Rig& rig, std::span<const anim::Bundle::NamedClip> clips);

}  // namespace posewire::formats::gltf
