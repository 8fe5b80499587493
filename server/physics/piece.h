// The convex pieces that solids are made of, and the questions that rays and bodies ask of one.
#pragma once

#include <array>
#include <limits>
#include <optional>

#include "server/physics/geometry.h"

namespace posewire::physics {

// Along the world's axes. It starts empty.
struct Bounds {
  Vector low{std::numeric_limits<double>::max()};
  Vector high{std::numeric_limits<double>::lowest()};

  void add(const Vector& point, double radius = 0) {
    low = glm::min(low, point - radius);
    high = glm::max(high, point + radius);
  }
  bool overlaps(const Bounds& other) const {
    return low.x <= other.high.x && low.y <= other.high.y && low.z <= other.high.z &&
           other.low.x <= high.x && other.low.y <= high.y && other.low.z <= high.z;
  }
};

struct Segment {
  Vector start{0};
  Vector span{0};
};

// A plane that touches a piece, at some distance from a point or along a ray.
struct Surface {
  double distance = 0;
  Vector normal{0, 1, 0};  // Out of the piece. A triangle's faces whoever asks.
};

// A box, which is filled, or a triangle, which has two sides and no inside.
class Piece {
 public:
  Piece() = default;
  static Piece box(const Frame& frame, const Vector& size);
  static Piece triangle(const Vector& first, const Vector& second, const Vector& third);

  Piece moved_by(const Vector& offset) const;
  Bounds bounds() const;
  int edge_count() const { return is_box_ ? 12 : 3; }
  Segment edge(int index) const;

  // A ray that starts inside a box hits it at 0, with a normal that points back along the ray.
  std::optional<Surface> cast(const Vector& origin, const Vector& direction) const;
  // Inside a box, the distance is negative.
  Surface nearest(const Vector& point) const;

 private:
  std::optional<Surface> cast_box(const Vector& origin, const Vector& direction) const;
  std::optional<Surface> cast_triangle(const Vector& origin, const Vector& direction) const;
  Surface nearest_of_box(const Vector& point) const;
  Surface nearest_of_triangle(const Vector& point) const;

  // Left unset by default, so that a buffer of pieces costs nothing to make.
  Vector origin_;  // A box's centre, or a triangle's first corner.
  Matrix axes_;    // A box's, or a triangle's two sides from there and its unit normal.
  Vector half_;    // Of a box's size.
  bool is_box_;
};

// How far along the segment its nearest point is, from 0 to 1.
double share_along(const Segment& segment, const Vector& point);

// How far along each of two segments they come closest, from 0 to 1. Nothing if they are parallel,
// or if that is at an end of the first.
std::optional<std::array<double, 2>> crossing_of(const Segment& first, const Segment& second);

}  // namespace posewire::physics
