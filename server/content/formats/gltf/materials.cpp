#include "server/content/formats/gltf/materials.h"

#include "server/content/formats/gltf/constants.h"

namespace posewire::formats::gltf {

std::vector<float> stored_value(const Json& material, const MaterialValue& value) {
  const std::size_t slash = value.pointer.find('/');
  const Json owner =
      slash == std::string_view::npos ? material : material[value.pointer.substr(0, slash)];
  std::vector<float> numbers(value.properties.size(), value.fallback);
  owner[value.pointer.substr(slash + 1)].read_into(numbers);
  return numbers;
}

float strength_of(const Json& material, const MaterialValue& value) {
  float strength = 1;
  if (value.is_emissive()) {
    material["extensions"][kEmissiveStrength]["emissiveStrength"].read_into({&strength, 1});
  }
  return strength;
}

}  // namespace posewire::formats::gltf
