// The material values that are carried as properties, for both reading and writing.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "server/content/formats/json_reader.h"
#include "server/content/formats/property_names.h"

namespace posewire::formats::gltf {

struct MaterialValue {
  std::string_view pointer;                      // After "/materials/INDEX/".
  std::span<const std::string_view> properties;  // One for each of its numbers.
  float fallback = 1;                            // Of each number, where the file has none.

  bool is_emissive() const { return properties.front() == property_names::kEmissive.front(); }
};

inline constexpr std::array<MaterialValue, 4> kMaterialValues{{
    {"pbrMetallicRoughness/baseColorFactor", property_names::kBaseColor},
    {"pbrMetallicRoughness/roughnessFactor", property_names::kRoughness},
    {"pbrMetallicRoughness/metallicFactor", property_names::kMetallic},
    {"emissiveFactor", property_names::kEmissive, 0},
}};
inline constexpr const MaterialValue& kBaseColorValue = kMaterialValues[0];

// As the file stores it.
std::vector<float> stored_value(const Json& material, const MaterialValue& value);

// What the stored numbers are multiplied by, as glTF keeps light above 1 in a separate factor.
float strength_of(const Json& material, const MaterialValue& value);

}  // namespace posewire::formats::gltf
