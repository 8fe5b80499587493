// A rig's properties, gathered into the values that glTF can animate.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/anim/data/bundle.h"
#include "server/content/formats/diagnostics.h"
#include "server/content/formats/export/resample.h"
#include "server/content/formats/gltf/materials.h"

namespace posewire::formats::gltf {

// One glTF value, such as a colour, whose numbers are separate properties here.
struct PropertyGroup {
  enum class Kind : std::uint8_t { kVisible, kDeform, kWeight, kMaterial };

  Kind kind = Kind::kVisible;
  std::string target;
  std::optional<std::size_t> joint;  // Only a material can be without one.
  const MaterialValue* material = nullptr;
  std::vector<std::string> names;  // Of each number's property.
  glm::vec4 rest{0};               // As glTF stores it, like the keys.
  float strength = 1;              // What an emissive colour has been divided by.
  // For each clip, unless it leaves all of these properties alone.
  std::vector<std::optional<Keys>> keys;

  bool is_keyed() const;
};

// Warns of the properties that glTF has no place for, and of values that it does not allow.
std::vector<PropertyGroup> property_groups(const anim::Rig& rig,
                                           std::span<const anim::Bundle::NamedClip> clips,
                                           Warnings& warnings);

}  // namespace posewire::formats::gltf
