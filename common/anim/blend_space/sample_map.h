// Which samples of a blend space count at a point, and by how much.
#pragma once

#include <array>
#include <cstdint>
#include <glm/vec2.hpp>
#include <span>
#include <vector>

namespace posewire::anim {

struct Share {
  std::uint8_t sample = 0;
  double weight = 0;
};
// The weights add up to 1, and those left over are 0.
using Mix = std::array<Share, 3>;

// The first of them, if several are as heavy.
std::uint8_t heaviest(const Mix& mix);

// The Delaunay triangles of some points, and the edges of their hull. Points on one line have only
// edges, so a blend with one parameter needs nothing of its own.
class SampleMap {
 public:
  using Triangle = std::array<std::uint8_t, 3>;
  using Edge = std::array<std::uint8_t, 2>;

  // From 1 to 256 points, all different.
  explicit SampleMap(std::vector<glm::dvec2> points);

  // Outside the hull, the nearest point on it counts.
  Mix mix_at(const glm::dvec2& point) const;

  std::span<const Triangle> triangles() const { return triangles_; }
  std::span<const Edge> hull() const { return hull_; }

 private:
  Mix nearest_on_hull(const glm::dvec2& point) const;

  std::vector<glm::dvec2> points_;
  std::vector<Triangle> triangles_;  // Anticlockwise.
  std::vector<Edge> hull_;
};

}  // namespace posewire::anim
