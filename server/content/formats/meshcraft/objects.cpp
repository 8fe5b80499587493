#include "server/content/formats/meshcraft/objects.h"

#include <algorithm>
#include <cmath>
#include <glm/gtc/type_ptr.hpp>
#include <utility>

#include "common/base/text.h"

namespace posewire::formats::meshcraft {
namespace {

// One number stands for all three.
glm::vec3 read_extent(const Element& element, std::string_view attribute) {
  const std::vector<float> numbers = element.numbers(attribute, {1, 3});
  if (numbers.empty()) return glm::vec3(1);
  return numbers.size() == 1 ? glm::vec3(numbers[0]) : glm::make_vec3(numbers.data());
}

// Shapes are described upright; their `axis` can lay them along X or Z instead.
glm::vec3 along_axis(const Element& shape, glm::vec3 upright) {
  if (same_word(shape.text("axis"), "x")) std::swap(upright.x, upright.y);
  if (same_word(shape.text("axis"), "z")) std::swap(upright.z, upright.y);
  return upright;
}

std::optional<glm::vec3> size_of(const Element& shape) {
  const auto width = [&] { return 2 * shape.number("radius", 0.5F); };
  const auto height = [&] { return shape.number("height", 1); };
  if (shape.is_any_of({"box", "cube"})) return read_extent(shape, "size");
  if (shape.is_any_of({"sphere", "icosphere"})) return glm::vec3(width());
  if (shape.is_any_of({"cylinder", "cone"})) return along_axis(shape, {width(), height(), width()});
  if (shape.is("capsule")) return along_axis(shape, {width(), height() + width(), width()});
  if (shape.is("disk")) return along_axis(shape, {width(), 0, width()});
  if (shape.is("torus")) {
    const float tube = 2 * shape.number("minor_radius", 0.15F);
    const float across = 2 * shape.number("major_radius", 0.35F) + tube;
    return glm::vec3(across, tube, across);
  }
  if (shape.is_any_of({"plane", "grid"})) {
    const std::vector<float> sides = shape.numbers("size", {1, 2, 3});
    return along_axis(shape,
                      sides.empty() ? glm::vec3(1, 0, 1) : glm::vec3(sides[0], 0, sides.back()));
  }
  return std::nullopt;
}

bool is_object(const Element& element) {
  return element.is_any_of({"box", "cube", "sphere", "cylinder", "cone", "plane", "torus",
                            "capsule", "disk", "grid", "icosphere", "mesh", "extrude", "instance",
                            "group", "union", "difference", "intersection", "area"});
}

void make_hollow(Object& object) {
  object.size.reset();
  for (Object& child : object.children) make_hollow(child);
}

void warn_of_unknown_attributes(const Element& object, Warnings& warnings) {
  object.warn_of_attributes_but({"id",
                                 "name",
                                 "position",
                                 "rotation",
                                 "scale",
                                 "pivot",
                                 "material",
                                 "visible",
                                 "collision",
                                 "tags",
                                 "layer",
                                 "role",
                                 "size",
                                 "radius",
                                 "height",
                                 "axis",
                                 "segments",
                                 "major_radius",
                                 "minor_radius",
                                 "inner_radius",
                                 "subdivisions_x",
                                 "subdivisions_z",
                                 "src",
                                 "twist",
                                 "smooth",
                                 "caps",
                                 "definition",
                                 "material_override",
                                 "variants"},
                                warnings);
  object.child("deform").warn_of_attributes_but({"scale"}, warnings);
}

Object read_object(const Element& element, Warnings& warnings) {
  warn_of_unknown_attributes(element, warnings);
  Object object{.name = std::string(element.text("name")),
                .position = element.vector("position", glm::vec3(0)),
                .angles = element.vector("rotation", glm::vec3(0)),
                .scale = read_extent(element, "scale"),
                .pivot = element.vector("pivot", glm::vec3(0)),
                .deform = read_extent(element.child("deform"), "scale"),
                .visible = element.flag("visible", true),
                .size = size_of(element),
                .material = std::string(element.text("material")),
                .shares_material = element.is_any_of({"union", "difference", "intersection"}),
                .children = read_objects(element.children(), warnings),
                .place = element.place()};
  if (!object.name.empty()) require(check_name("object", object.name), object.place);
  for (int axis = 0; axis < 3; ++axis) {
    float& scale = object.scale[axis];
    scale = std::copysign(std::max(std::abs(scale), 1e-4F), scale);
  }
  if (element.is("instance")) {
    const std::string_view variants = element.text("variants");
    object.definition = element.has("definition") ? element.text("definition")
                                                  : variants.substr(0, variants.find(' '));
    if (element.has("material_override")) object.material = element.text("material_override");
    object.shares_material = true;
  }
  // Both are looked up once for each copy of an instance, so their length must be bounded.
  if (!object.material.empty()) require(check_name("material", object.material), object.place);
  if (!object.definition.empty())
    require(check_name("definition", object.definition), object.place);
  // What only cuts or trims a solid is not drawn.
  if (element.is_any_of({"difference", "intersection"}) && !object.children.empty()) {
    std::for_each(object.children.begin() + 1, object.children.end(), make_hollow);
  }
  if (same_word(element.text("role"), "cutter")) make_hollow(object);
  return object;
}

}  // namespace

Material read_material(const Element& element) {
  Material material;
  material.roughness = element.number("roughness", material.roughness);
  material.metallic = element.number("metallic", material.metallic);
  std::ranges::copy(element.child("base_color").numbers_inside({3, 4}),
                    glm::value_ptr(material.base_color));
  const std::vector<float> glow = element.child("emissive_color").numbers_inside({3, 4});
  if (!glow.empty()) material.emissive = glm::make_vec3(glow.data());
  return material;
}

std::vector<Object> read_objects(const std::vector<Element>& elements, Warnings& warnings) {
  std::vector<Object> objects;
  for (const Element& element : elements) {
    if (is_object(element)) {
      objects.push_back(read_object(element, warnings));
    } else if (!element.is_any_of(
                   {"deform", "state", "uv_mapping", "metadata", "cross_section", "path"})) {
      element.warn_unknown(warnings);
    }
  }
  return objects;
}

}  // namespace posewire::formats::meshcraft
