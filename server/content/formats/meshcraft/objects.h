// Objects and materials as the file writes them, in its own units.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/content/formats/meshcraft/element.h"

namespace posewire::formats::meshcraft {

struct Material {
  glm::vec4 base_color{0.8F, 0.8F, 0.8F, 1};
  glm::vec3 emissive{0};
  float roughness = 0.5F;
  float metallic = 0;
};

struct Object {
  std::string name;
  glm::vec3 position{0};
  glm::vec3 angles{0};
  glm::vec3 scale{1};
  glm::vec3 pivot{0};
  glm::vec3 deform{1};
  bool visible = true;
  std::optional<glm::vec3> size;  // Of the box around a primitive.
  std::string material;
  bool shares_material = false;  // Its material also covers everything below it.
  std::string definition;        // What an <instance> places.
  std::vector<Object> children;
  Place place;
};

Material read_material(const Element& element);

// Those of the elements that are objects.
std::vector<Object> read_objects(const std::vector<Element>& elements, Warnings& warnings);

}  // namespace posewire::formats::meshcraft
