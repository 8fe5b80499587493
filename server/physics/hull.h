// Where a body's shapes touch the scenery, or soon could.
//
// Each shape is a point, a segment or a box, grown by a radius. Its corners meet the scenery's
// faces, and its edges meet the scenery's edges, as a shin does the nose of a stair. A flat floor
// is made of many pieces, and their seams must not trip a body that slides over them. So of the
// surfaces near a corner, one that lies in or behind the plane of a nearer one is dropped.
#pragma once

#include <array>

#include "server/physics/bounds_tree.h"

namespace posewire::physics {

class Scenery;

struct Hull {
  static constexpr int kMostCorners = 8;
  static constexpr int kMostEdges = 12;
  static constexpr int kFeatures = kMostCorners + kMostEdges;
  static constexpr int kTouchesOfCorner = 3;  // A floor and two walls.
  static constexpr int kTouchesOfEdge = 2;    // The noses of two stairs.

  int corner_count() const { return 1 << sides; }
  int edge_count() const { return sides * corner_count() / 2; }
  int most_touches() const {
    return corner_count() * (kTouchesOfCorner + 1) + edge_count() * kTouchesOfEdge;
  }
  Vector corner(int index) const;
  Segment edge(int index) const;
  // From its centre to its furthest corner, or more.
  double extent() const {
    return glm::length(half[0]) + glm::length(half[1]) + glm::length(half[2]);
  }

  Vector centre{0};
  Matrix half{0};  // From the centre to the middle of each side.
  int sides = 0;   // 0, 1 or 3.
  double radius = 0;
};

inline Hull operator*(const Frame& frame, const Hull& hull) {
  return {frame * hull.centre, glm::mat3_cast(frame.rotation) * hull.half, hull.sides, hull.radius};
}

// A place that a corner has been in, on the right side of everything. A triangle has no inside, so
// only this can tell that a corner has been forced through one.
struct Foothold {
  Vector place{0};
  double clearance = 0;  // Nothing is nearer to it than this.
};

// A hull on a body.
struct Collider {
  Hull hull;  // In the body's frame.
  std::array<Foothold, Hull::kMostCorners> footholds{};
  bool has_footholds = false;
};

struct Touch {
  int feature = 0;  // Which of the hull's corners, or after those which of its edges.
  Vector place{0};  // Of the hull's surface.
  Vector normal{0};
  double gap = 0;
};

// One body's look at the scenery, for one sub-step. Places are relative to `origin`.
struct Survey {
  const Scenery* scenery = nullptr;
  Vector origin{0};
  double size = 0;   // Of the character.
  Vector anchor{0};  // The foothold of a corner that has none yet.
  Frame frame;       // The body's.
  Vector travel{0};  // How far the body may move before the next look,
  Vector turn{0};    // and turn.
};

// The place, if nothing is between the anchor and it; or else the anchor.
Vector advance_anchor(const Survey& survey, const Vector& place);

void find_touches(const Survey& survey, Collider& collider, Finder<const Touch&> found);

}  // namespace posewire::physics
