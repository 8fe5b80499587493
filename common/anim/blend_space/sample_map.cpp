// A sweep from left to right gives some triangulation, as a by-product of finding the hull.
// Flipping each edge that fails the circle test then makes it the Delaunay one. Samples often lie
// on a grid or a ring, so both tests leave what is on the line, or on the circle, as it is:
// rounding then decides nothing, and every machine gets the same triangles.
#include "common/anim/blend_space/sample_map.h"

#include <algorithm>
#include <glm/geometric.hpp>
#include <map>
#include <numeric>

namespace posewire::anim {
namespace {

// Of a determinant, as a share of the size of its terms. Far above a double's rounding.
constexpr double kDegenerate = 1e-9;

double cross(const glm::dvec2& first, const glm::dvec2& second) {
  return first.x * second.y - first.y * second.x;
}

bool turns_left(const glm::dvec2& a, const glm::dvec2& b, const glm::dvec2& c) {
  return cross(b - a, c - a) > kDegenerate * glm::length(b - a) * glm::length(c - a);
}

// Whether the origin is inside the circle through an anticlockwise triangle.
bool encircles_origin(const glm::dvec2& a, const glm::dvec2& b, const glm::dvec2& c) {
  const double size = std::max({glm::dot(a, a), glm::dot(b, b), glm::dot(c, c)});
  return glm::dot(a, a) * cross(b, c) + glm::dot(b, b) * cross(c, a) +
             glm::dot(c, c) * cross(a, b) >
         kDegenerate * size * size;
}

class Triangulation {
 public:
  using Edge = SampleMap::Edge;

  explicit Triangulation(std::span<const glm::dvec2> points) : points_(points) {
    std::vector<std::uint8_t> order(points.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(
        order, {}, [&](std::uint8_t index) { return std::pair(points[index].x, points[index].y); });
    for (const std::uint8_t next : order) {
      extend(lower_, next, false);
      extend(upper_, next, true);
    }
    flip_to_delaunay();
  }

  std::vector<SampleMap::Triangle> triangles() const {
    std::vector<SampleMap::Triangle> result;
    for (const auto& [edge, apex] : apexes_) {
      if (edge[0] < std::min(edge[1], apex)) result.push_back({edge[0], edge[1], apex});
    }
    return result;
  }

  std::vector<Edge> hull() const {
    std::vector<Edge> result;
    for (const auto* chain : {&lower_, &upper_}) {
      for (std::size_t index = 1; index < chain->size(); ++index)
        result.push_back({(*chain)[index - 1], (*chain)[index]});
      if (apexes_.empty()) break;  // The two chains are the same line.
    }
    return result;
  }

 private:
  void add(std::uint8_t a, std::uint8_t b, std::uint8_t c) {
    apexes_[{a, b}] = c;
    apexes_[{b, c}] = a;
    apexes_[{c, a}] = b;
  }

  // Each point that `next` takes off the hull leaves a triangle behind.
  void extend(std::vector<std::uint8_t>& chain, std::uint8_t next, bool is_upper) {
    for (; chain.size() >= 2; chain.pop_back()) {
      std::uint8_t a = chain.back();
      std::uint8_t b = chain[chain.size() - 2];
      if (is_upper) std::swap(a, b);
      if (!turns_left(points_[a], points_[b], points_[next])) break;
      add(a, b, next);
    }
    chain.push_back(next);
  }

  void flip_to_delaunay() {
    std::vector<Edge> suspects;
    suspects.reserve(apexes_.size());
    for (const auto& entry : apexes_) suspects.push_back(entry.first);
    while (!suspects.empty()) {
      const auto [a, b] = suspects.back();
      suspects.pop_back();
      if (!apexes_.contains({a, b}) || !apexes_.contains({b, a})) continue;
      const std::uint8_t c = apexes_[{a, b}];
      const std::uint8_t d = apexes_[{b, a}];
      const glm::dvec2 tested = points_[d];
      if (!encircles_origin(points_[a] - tested, points_[b] - tested, points_[c] - tested))
        continue;
      apexes_.erase({a, b});
      apexes_.erase({b, a});
      add(c, a, d);
      add(d, b, c);
      suspects.insert(suspects.end(), {{c, a}, {a, d}, {d, b}, {b, c}});
    }
  }

  std::span<const glm::dvec2> points_;
  std::vector<std::uint8_t> lower_;
  std::vector<std::uint8_t> upper_;
  std::map<Edge, std::uint8_t> apexes_;  // The third corner of the triangle to an edge's left.
};

}  // namespace

std::uint8_t heaviest(const Mix& mix) {
  return std::ranges::max(
             mix, {},
             [](const Share& share) { return std::pair(share.weight, -int{share.sample}); })
      .sample;
}

SampleMap::SampleMap(std::vector<glm::dvec2> points) : points_(std::move(points)) {
  const Triangulation triangulation(points_);
  triangles_ = triangulation.triangles();
  hull_ = triangulation.hull();
}

Mix SampleMap::mix_at(const glm::dvec2& point) const {
  for (const Triangle& corners : triangles_) {
    const glm::dvec2 a = points_[corners[0]] - point;
    const glm::dvec2 b = points_[corners[1]] - point;
    const glm::dvec2 c = points_[corners[2]] - point;
    glm::dvec3 areas(cross(b, c), cross(c, a), cross(a, b));
    if (std::min({areas.x, areas.y, areas.z}) < -kDegenerate * (areas.x + areas.y + areas.z))
      continue;
    areas = glm::max(areas, 0.0);
    const double whole = areas.x + areas.y + areas.z;
    if (whole > 0) {
      return {{{corners[0], areas.x / whole},
               {corners[1], areas.y / whole},
               {corners[2], areas.z / whole}}};
    }
  }
  return nearest_on_hull(point);
}

Mix SampleMap::nearest_on_hull(const glm::dvec2& point) const {
  Mix best{{{0, 1}}};
  glm::dvec2 nearest = points_[0];
  for (const auto [from, to] : hull_) {
    const glm::dvec2 along = points_[to] - points_[from];
    const double share =
        std::clamp(glm::dot(point - points_[from], along) / glm::dot(along, along), 0.0, 1.0);
    const glm::dvec2 on_edge = points_[from] + along * share;
    // The difference of the squared distances, in a form that holds up for a point far away.
    if (glm::dot(on_edge - nearest, on_edge + nearest - 2.0 * point) >= 0) continue;
    nearest = on_edge;
    best = {{{from, 1 - share}, {to, share}}};
  }
  return best;
}

}  // namespace posewire::anim
