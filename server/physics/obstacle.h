#pragma once

#include <posewire/commands.h>
#include <posewire/result.h>

#include <memory>
#include <optional>
#include <vector>

#include "server/physics/bounds_tree.h"
#include "server/physics/triangle_mesh.h"

namespace posewire::physics {

// What one `solid` command puts in a room: boxes or a mesh, indexed. It is immutable. Making one of
// a large mesh is slow and touches no room, so any thread may do it.
class Obstacle {
 public:
  // At least one box, from a command that has passed its checks.
  explicit Obstacle(std::vector<SolidBox> boxes);
  // It must have passed check().
  explicit Obstacle(TriangleMesh mesh);

  const std::vector<SolidBox>& boxes() const { return boxes_; }
  const TriangleMesh& mesh() const { return mesh_; }
  const Bounds& bounds() const { return tree_.bounds(); }

  std::optional<Surface> cast(const Vector& origin, const Vector& direction, double reach) const;
  // Those whose bounds overlap the region.
  void find(const Bounds& region, Finder<const Piece&> found) const;

 private:
  Piece piece(std::size_t index) const;
  std::vector<Bounds> bounds_of_pieces() const;

  std::vector<SolidBox> boxes_;
  TriangleMesh mesh_;
  FixedTree tree_;
};

// Bullet divides by the length of a ray, so a very short one is searched for as a longer one.
inline Segment line_of(const Vector& origin, const Vector& direction, double reach) {
  constexpr double kShortest = 1e-3;
  return {origin, direction * (reach + kShortest)};
}

}  // namespace posewire::physics
