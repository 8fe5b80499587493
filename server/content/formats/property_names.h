// The names that every format's properties get. They are MeshCraft's, plus morph weights.
#pragma once

#include <array>
#include <string_view>

namespace posewire::formats::property_names {

inline constexpr std::array<std::string_view, 3> kDeform{"deform.x", "deform.y", "deform.z"};
inline constexpr std::array<std::string_view, 4> kBaseColor{
    "material.baseColor.r", "material.baseColor.g", "material.baseColor.b", "material.baseColor.a"};
inline constexpr std::array<std::string_view, 3> kEmissive{
    "material.emissive.r", "material.emissive.g", "material.emissive.b"};
inline constexpr std::array<std::string_view, 1> kRoughness{"material.roughness"};
inline constexpr std::array<std::string_view, 1> kMetallic{"material.metallic"};

// Followed by the morph target's name, or else its index.
inline constexpr std::string_view kWeightPrefix = "weights.";

}  // namespace posewire::formats::property_names
