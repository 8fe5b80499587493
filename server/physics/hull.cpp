#include "server/physics/hull.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "server/physics/scenery.h"

namespace posewire::physics {
namespace {

// These are shares of the character's size.
constexpr double kLeastLook = 0.02;  // For speed that a neighbouring body passes on in a solve.
constexpr double kMostLook = 0.15;   // Further ahead, a corner looks only along its path.
constexpr double kThinnestRadius = 1e-3;  // A bare point could not tell a wall from a seam.

constexpr double kFlush = 0.01;     // As a share of the radius: what counts as in the same plane.
constexpr double kSameSpot = 0.02;  // As a share of an edge.

Bounds bounds_of(const Segment& segment, double radius) {
  const Vector end = segment.start + segment.span;
  return {glm::min(segment.start, end) - radius, glm::max(segment.start, end) + radius};
}

// A surface, as seen from a point of the hull's core.
struct Sighting {
  Vector from{0};
  Surface surface;

  Vector foot() const { return from - surface.normal * surface.distance; }
  bool hides(const Sighting& other, double radius) const {
    return glm::dot(other.foot() - foot(), surface.normal) < kFlush * radius;
  }
};

// The nearest few that do not make one another redundant.
template <std::size_t Capacity>
class Nearest {
 public:
  std::span<const Sighting> all() const { return {kept_.data(), count_}; }

  template <typename Hides>
  void offer(const Sighting& next, const Hides& hides) {
    const double distance = next.surface.distance;
    std::size_t place = 0;
    for (; place < count_ && kept_[place].surface.distance <= distance; ++place) {
      if (hides(kept_[place], next)) return;
    }
    if (place == Capacity) return;
    const std::array<Sighting, Capacity> before = kept_;
    const std::size_t count_before = count_;
    kept_[place] = next;
    count_ = place + 1;
    for (; place < count_before && count_ < Capacity; ++place) {
      if (!hides(next, before[place])) kept_[count_++] = before[place];
    }
  }

 private:
  std::array<Sighting, Capacity> kept_;
  std::size_t count_ = 0;
};

class TouchSearch {
 public:
  TouchSearch(const Survey& survey, const Hull& hull, Finder<const Touch&> found)
      : survey_(survey),
        hull_(survey.frame * hull),
        found_(found),
        radius_(std::max(hull.radius, kThinnestRadius * survey.size)) {
    const double lever = glm::length(hull.centre) + hull.extent();
    const double moves = glm::length(survey.travel) + glm::length(survey.turn) * lever;
    reach_ = radius_ + std::min(kLeastLook * survey.size + moves, kMostLook * survey.size);
    Bounds region;
    for (int index = 0; index < hull_.corner_count(); ++index) {
      corners_[index] = hull_.corner(index);
      region.add(corners_[index], reach_);
    }
    for (int index = 0; index < hull_.edge_count(); ++index) {
      edges_[index] = hull_.edge(index);
      edge_bounds_[index] = bounds_of(edges_[index], 0);
    }
    for_each_piece(region, [this](const Piece& piece) {
      look_from_corners(piece);
      if (hull_.sides > 0) look_from_edges(piece);
    });
  }

  void report_corner(int corner, Foothold& foothold) const {
    const Vector& place = corners_[corner];
    if (const std::optional<Sighting> crossed = cast(foothold.place, place, foothold.clearance)) {
      report(corner, seen_from(place, *crossed));
      return;
    }
    const std::span<const Sighting> near = near_corners_[corner].all();
    foothold = {place, near.empty() ? reach_ : std::max(near[0].surface.distance, 0.0)};
    for (const Sighting& sighting : near) report(corner, sighting);
    const Vector path = survey_.travel + glm::cross(survey_.turn, place - survey_.frame.position);
    if (const std::optional<Sighting> ahead = cast(place, place + path, reach_ - radius_))
      report(corner, seen_from(place, *ahead));
  }

  void report_edges() const {
    for (int edge = 0; edge < hull_.edge_count(); ++edge) {
      for (const Sighting& sighting : near_edges_[edge].all()) {
        if (!is_seam(sighting)) report(Hull::kMostCorners + edge, sighting);
      }
    }
  }

 private:
  template <typename Visit>
  void for_each_piece(const Bounds& region, const Visit& visit) const {
    const Vector& origin = survey_.origin;
    survey_.scenery->find({region.low + origin, region.high + origin},
                          [&](const Piece& piece) { visit(piece.moved_by(-origin)); });
  }

  void look_from_corners(const Piece& piece) {
    const Bounds bounds = piece.bounds();
    for (int corner = 0; corner < hull_.corner_count(); ++corner) {
      const Vector& place = corners_[corner];
      if (!bounds.overlaps({place - reach_, place + reach_})) continue;
      const Sighting sighting{place, piece.nearest(place)};
      if (sighting.surface.distance >= reach_) continue;
      near_corners_[corner].offer(sighting, [this](const Sighting& near, const Sighting& far) {
        return near.hides(far, radius_);
      });
    }
  }

  void look_from_edges(const Piece& piece) {
    const double furthest = hull_.extent() + reach_;
    for (int index = 0; index < piece.edge_count(); ++index) {
      const Segment ridge = piece.edge(index);
      const Vector nearest = ridge.start + ridge.span * share_along(ridge, hull_.centre);
      if (glm::distance(nearest, hull_.centre) > furthest) continue;
      const Bounds around = bounds_of(ridge, reach_);
      for (int edge = 0; edge < hull_.edge_count(); ++edge) {
        if (around.overlaps(edge_bounds_[edge])) look_across(edge, ridge, piece);
      }
    }
  }

  void look_across(int edge, const Segment& ridge, const Piece& piece) {
    const Segment& own = edges_[edge];
    const auto shares = crossing_of(own, ridge);
    if (!shares) return;
    const Vector place = own.start + own.span * (*shares)[0];
    const Vector away = place - ridge.start - ridge.span * (*shares)[1];
    const double distance = glm::length(away);
    if (distance == 0 || distance >= reach_) return;
    // Unless the edge has cut into a box, the ridge must be the piece's nearest part to it.
    const double height = piece.nearest(place).distance;
    const bool has_cut_in = height < 0 && distance < 2 * radius_;
    if (!has_cut_in && height < distance - kFlush * radius_) return;
    const double sign = has_cut_in ? -1 : 1;
    const double same = kSameSpot * glm::length(own.span);
    near_edges_[edge].offer({place, {distance * sign, away * (sign / distance)}},
                            [same](const Sighting& near, const Sighting& far) {
                              return glm::distance(near.from, far.from) < same;
                            });
  }

  bool is_seam(const Sighting& ridge) const {
    const double nearer = ridge.surface.distance - kFlush * radius_;
    if (nearer <= 0) return false;
    bool hidden = false;
    for_each_piece({ridge.from - nearer, ridge.from + nearer}, [&](const Piece& piece) {
      const Sighting other{ridge.from, piece.nearest(ridge.from)};
      hidden = hidden || (other.surface.distance < nearer && other.hides(ridge, radius_));
    });
    return hidden;
  }

  // The first surface on the way, seen from itself. A way within `clear` is not searched.
  std::optional<Sighting> cast(const Vector& from, const Vector& to, double clear) const {
    const double length = glm::distance(from, to);
    if (!(length > clear)) return std::nullopt;
    const Vector direction = (to - from) / length;
    const auto hit = survey_.scenery->cast(from + survey_.origin, direction, length);
    if (!hit || hit->distance == 0) return std::nullopt;
    return Sighting{from + direction * hit->distance, {0, hit->normal}};
  }

  static Sighting seen_from(const Vector& place, const Sighting& plane) {
    return {place, {glm::dot(place - plane.from, plane.surface.normal), plane.surface.normal}};
  }

  void report(int feature, const Sighting& sighting) const {
    const auto& [distance, normal] = sighting.surface;
    found_({feature, sighting.from - normal * hull_.radius, normal, distance - radius_});
  }

  const Survey& survey_;
  Hull hull_;  // Where the body has it now.
  Finder<const Touch&> found_;
  double radius_;
  double reach_ = 0;  // From the core.
  std::array<Vector, Hull::kMostCorners> corners_{};
  std::array<Segment, Hull::kMostEdges> edges_;
  std::array<Bounds, Hull::kMostEdges> edge_bounds_;
  std::array<Nearest<Hull::kTouchesOfCorner>, Hull::kMostCorners> near_corners_;
  std::array<Nearest<Hull::kTouchesOfEdge>, Hull::kMostEdges> near_edges_;
};

}  // namespace

Vector Hull::corner(int index) const {
  const auto sign = [index](int side) { return (index >> side & 1) != 0 ? 1.0 : -1.0; };
  return centre + half * Vector(sign(0), sign(1), sign(2));
}

Segment Hull::edge(int index) const {
  const int along = index / 4;
  const int start = (index & 1) << (along + 1) % 3 | (index >> 1 & 1) << (along + 2) % 3;
  return {corner(start), half[along] * 2.0};
}

Vector advance_anchor(const Survey& survey, const Vector& place) {
  const double length = glm::distance(survey.anchor, place);
  if (!(length > 0)) return survey.anchor;
  const auto hit =
      survey.scenery->cast(survey.anchor + survey.origin, (place - survey.anchor) / length, length);
  return hit && hit->distance > 0 ? survey.anchor : place;
}

void find_touches(const Survey& survey, Collider& collider, Finder<const Touch&> found) {
  const TouchSearch search(survey, collider.hull, found);
  for (int corner = 0; corner < collider.hull.corner_count(); ++corner) {
    Foothold& foothold = collider.footholds[corner];
    if (!collider.has_footholds) foothold = {survey.anchor};
    search.report_corner(corner, foothold);
  }
  collider.has_footholds = true;
  search.report_edges();
}

}  // namespace posewire::physics
