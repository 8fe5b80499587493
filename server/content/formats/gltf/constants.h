// Numbers and names that the glTF specification fixes.
#pragma once

#include <cstddef>
#include <cstdint>

namespace posewire::formats::gltf {

inline constexpr std::uint32_t kGlbMagic = 0x46546C67;     // "glTF"
inline constexpr std::uint32_t kJsonChunk = 0x4E4F534A;    // "JSON"
inline constexpr std::uint32_t kBinaryChunk = 0x004E4942;  // "BIN\0"

// An accessor's componentType.
inline constexpr std::size_t kInt8 = 5120;
inline constexpr std::size_t kUint8 = 5121;
inline constexpr std::size_t kInt16 = 5122;
inline constexpr std::size_t kUint16 = 5123;
inline constexpr std::size_t kUint32 = 5125;
inline constexpr std::size_t kFloat = 5126;

inline constexpr const char* kAnimationPointer = "KHR_animation_pointer";
inline constexpr const char* kNodeVisibility = "KHR_node_visibility";
inline constexpr const char* kEmissiveStrength = "KHR_materials_emissive_strength";

}  // namespace posewire::formats::gltf
