// Gives each joint of a skinned character a shape, from the vertices that it moves most.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "server/content/skin/outline.h"

namespace posewire::skin {

struct Binding {
  std::size_t joint = 0;
  glm::mat4 to_joint{1};  // From the mesh's space: the inverse bind matrix.
};

// A vertex's heaviest influence.
struct Owner {
  std::size_t binding = 0;
  float weight = 0;  // 0 if it has none.

  void offer(const Owner& other) {
    if (other.weight > weight) *this = other;
  }
};

// Every index in it must be in range.
struct Mesh {
  std::string_view name;
  std::span<const Binding> bindings;
  std::span<const glm::vec3> vertices;
  std::span<const Owner> owners;  // One for each vertex.
  std::span<const std::array<std::uint32_t, 3>> triangles;
};

class SkinFitter {
 public:
  explicit SkinFitter(std::size_t joints) : body_(joints), worn_(joints) {}

  void add(const Mesh& mesh);
  // Sets the joints' flesh, unless the skin is only a small part of a character made of boxes.
  void finish(std::vector<anim::Joint>& joints);

 private:
  struct Layer {
    explicit Layer(std::size_t joints) : outlines(joints) {}
    std::vector<Outline> outlines;  // By joint.
    std::size_t triangles = 0;
  };

  Layer body_;
  Layer worn_;  // Meshes that are named as capes and props are.
};

}  // namespace posewire::skin
