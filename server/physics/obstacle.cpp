#include "server/physics/obstacle.h"

#include <utility>

namespace posewire::physics {

Obstacle::Obstacle(std::vector<SolidBox> boxes)
    : boxes_(std::move(boxes)), tree_(bounds_of_pieces()) {}

Obstacle::Obstacle(TriangleMesh mesh) : mesh_(std::move(mesh)), tree_(bounds_of_pieces()) {}

Piece Obstacle::piece(std::size_t index) const {
  if (!boxes_.empty()) {
    const SolidBox& box = boxes_[index];
    return Piece::box({to_glm(box.center), widen(to_glm(box.rotation))}, to_glm(box.size));
  }
  const auto& [first, second, third] = mesh_.triangles[index];
  return Piece::triangle(mesh_.vertices[first], mesh_.vertices[second], mesh_.vertices[third]);
}

std::vector<Bounds> Obstacle::bounds_of_pieces() const {
  std::vector<Bounds> all(boxes_.size() + mesh_.triangles.size());
  for (std::size_t index = 0; index < all.size(); ++index) all[index] = piece(index).bounds();
  return all;
}

std::optional<Surface> Obstacle::cast(const Vector& origin, const Vector& direction,
                                      double reach) const {
  std::optional<Surface> nearest;
  tree_.find(line_of(origin, direction, reach), [&](std::size_t index) {
    const std::optional<Surface> hit = piece(index).cast(origin, direction);
    if (!hit || !(hit->distance <= reach)) return;
    nearest = hit;
    reach = hit->distance;
  });
  return nearest;
}

void Obstacle::find(const Bounds& region, Finder<const Piece&> found) const {
  tree_.find(region, [&](std::size_t index) {
    if (const Piece near = piece(index); near.bounds().overlaps(region)) found(near);
  });
}

}  // namespace posewire::physics
