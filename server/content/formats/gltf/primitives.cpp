#include "server/content/formats/gltf/primitives.h"

#include <algorithm>
#include <numeric>

namespace posewire::formats::gltf {
namespace {

// A primitive's modes.
constexpr std::size_t kTriangleList = 4;
constexpr std::size_t kTriangleStrip = 5;
constexpr std::size_t kTriangleFan = 6;

std::vector<std::uint32_t> read_corners(const Json& primitive, std::size_t vertices,
                                        Accessors& accessors) {
  std::vector<std::uint32_t> corners;
  const Json indices = primitive["indices"];
  if (!indices) {
    corners.resize(vertices);
    std::iota(corners.begin(), corners.end(), 0U);
    return corners;
  }
  // A float holds every index below this exactly.
  const float end = std::min(static_cast<float>(vertices), 0x1p24F);
  for (const float index : accessors.read(indices, 1)) {
    if (index < 0 || index >= end)
      fail(indices.place(), "index {} is outside its {} vertices", index, vertices);
    corners.push_back(static_cast<std::uint32_t>(index));
  }
  return corners;
}

}  // namespace

std::size_t count_triangles(const Json& root, const Json& primitive) {
  const Json positions = primitive["attributes"]["POSITION"];
  const std::size_t mode = primitive["mode"].count_or(kTriangleList);
  if (!positions || mode < kTriangleList || mode > kTriangleFan) return 0;
  const Json indices = primitive["indices"];
  const std::size_t corners =
      root["accessors"].item(indices ? indices : positions)["count"].count();
  return mode == kTriangleList ? corners / 3 : std::max<std::size_t>(corners, 2) - 2;
}

Primitive read_primitive(const Json& root, const Json& primitive, Accessors& accessors) {
  const std::size_t count = count_triangles(root, primitive);
  if (count == 0) return {};
  const Json positions = primitive["attributes"]["POSITION"];
  if (primitive["extensions"]["KHR_draco_mesh_compression"] &&
      !root["accessors"].item(positions)["bufferView"])
    fail(primitive.place(), "Draco compression is not read; export the mesh without it");

  Primitive result;
  const std::vector<float> numbers = accessors.read(positions, 3);
  for (std::size_t at = 0; at < numbers.size(); at += 3)
    result.vertices.emplace_back(numbers[at], numbers[at + 1], numbers[at + 2]);
  const std::vector<std::uint32_t> corners =
      read_corners(primitive, result.vertices.size(), accessors);
  const std::size_t mode = primitive["mode"].count_or(kTriangleList);
  for (std::size_t index = 0; index < count; ++index) {
    const std::size_t at = mode == kTriangleList ? 3 * index : index;
    const bool shares_first = mode != kTriangleList && mode != kTriangleStrip;
    result.triangles.push_back({corners[shares_first ? 0 : at], corners[at + 1], corners[at + 2]});
  }
  return result;
}

}  // namespace posewire::formats::gltf
