#include "server/physics/piece.h"

#include <algorithm>
#include <cmath>

namespace posewire::physics {
namespace {

// As a share of a triangle's sides. Without it, rounding lets a ray through a shared edge.
constexpr double kSeamOverlap = 1e-9;

}  // namespace

Piece Piece::box(const Frame& frame, const Vector& size) {
  Piece piece{};
  piece.origin_ = frame.position;
  piece.axes_ = glm::mat3_cast(frame.rotation);
  piece.half_ = size / 2.0;
  piece.is_box_ = true;
  return piece;
}

Piece Piece::triangle(const Vector& first, const Vector& second, const Vector& third) {
  const Vector across = glm::cross(second - first, third - first);
  const double area = glm::length(across);
  Piece piece{};
  piece.origin_ = first;
  piece.axes_ = {second - first, third - first, area > 0 ? across / area : Vector(0)};
  return piece;
}

Piece Piece::moved_by(const Vector& offset) const {
  Piece piece = *this;
  piece.origin_ += offset;
  return piece;
}

Bounds Piece::bounds() const {
  if (!is_box_) {
    return {origin_ + glm::min(Vector(0), glm::min(axes_[0], axes_[1])),
            origin_ + glm::max(Vector(0), glm::max(axes_[0], axes_[1]))};
  }
  const Vector reach = Matrix(glm::abs(axes_[0]), glm::abs(axes_[1]), glm::abs(axes_[2])) * half_;
  return {origin_ - reach, origin_ + reach};
}

Segment Piece::edge(int index) const {
  if (!is_box_) {
    if (index < 2) return {origin_, axes_[index]};
    return {origin_ + axes_[0], axes_[1] - axes_[0]};
  }
  const int along = index / 4;
  Vector corner = -half_;
  if ((index & 1) != 0) corner[(along + 1) % 3] *= -1;
  if ((index & 2) != 0) corner[(along + 2) % 3] *= -1;
  return {origin_ + axes_ * corner, axes_[along] * (2 * half_[along])};
}

std::optional<Surface> Piece::cast(const Vector& origin, const Vector& direction) const {
  return is_box_ ? cast_box(origin, direction) : cast_triangle(origin, direction);
}

Surface Piece::nearest(const Vector& point) const {
  return is_box_ ? nearest_of_box(point) : nearest_of_triangle(point);
}

std::optional<Surface> Piece::cast_box(const Vector& origin, const Vector& direction) const {
  const Vector start = (origin - origin_) * axes_;
  const Vector heading = direction * axes_;
  Surface entry{-std::numeric_limits<double>::infinity()};
  double exit = std::numeric_limits<double>::infinity();
  for (int axis = 0; axis < 3; ++axis) {
    if (heading[axis] == 0) {
      if (std::abs(start[axis]) > half_[axis]) return std::nullopt;
      continue;
    }
    const double side = heading[axis] > 0 ? -1 : 1;
    const double enters = (side * half_[axis] - start[axis]) / heading[axis];
    if (enters > entry.distance) entry = {enters, axes_[axis] * side};
    exit = std::min(exit, (-side * half_[axis] - start[axis]) / heading[axis]);
  }
  // A ray that only leaves the surface, as a shot from the floor does, is not stopped by it.
  if (entry.distance > exit || (exit <= 0 && entry.distance < 0)) return std::nullopt;
  return entry.distance >= 0 ? entry : Surface{0, -direction};
}

std::optional<Surface> Piece::cast_triangle(const Vector& origin, const Vector& direction) const {
  const Vector& normal = axes_[2];
  const double approach = glm::dot(direction, normal);
  if (approach == 0) return std::nullopt;
  const double distance = glm::dot(origin_ - origin, normal) / approach;
  if (distance < 0) return std::nullopt;
  const Vector point = origin - origin_ + direction * distance;
  const double area = glm::dot(glm::cross(axes_[0], axes_[1]), normal);
  const double first = glm::dot(glm::cross(point, axes_[1]), normal) / area;
  const double second = glm::dot(glm::cross(axes_[0], point), normal) / area;
  if (!(first >= -kSeamOverlap && second >= -kSeamOverlap && first + second <= 1 + kSeamOverlap))
    return std::nullopt;
  return Surface{distance, approach < 0 ? normal : -normal};
}

Surface Piece::nearest_of_box(const Vector& point) const {
  const Vector local = (point - origin_) * axes_;
  const Vector outside = local - glm::clamp(local, -half_, half_);
  if (const double distance = glm::length(outside); distance > 0)
    return {distance, axes_ * outside / distance};
  const Vector heights = glm::abs(local) - half_;
  int axis = 1;
  if (heights.x > heights[axis]) axis = 0;
  if (heights.z > heights[axis]) axis = 2;
  return {heights[axis], local[axis] < 0 ? -axes_[axis] : axes_[axis]};
}

Surface Piece::nearest_of_triangle(const Vector& point) const {
  const Vector local = point - origin_;
  const Vector& normal = axes_[2];
  const bool over_face = glm::dot(glm::cross(axes_[0], local), normal) > 0 &&
                         glm::dot(glm::cross(local, axes_[1]), normal) > 0 &&
                         glm::dot(glm::cross(axes_[1] - axes_[0], local - axes_[0]), normal) > 0;
  if (over_face) {
    const double height = glm::dot(local, normal);
    return {std::abs(height), height < 0 ? -normal : normal};
  }
  Vector least(std::numeric_limits<double>::infinity());
  for (int index = 0; index < 3; ++index) {
    const Segment side = edge(index);
    const Vector away = point - side.start - side.span * share_along(side, point);
    if (glm::dot(away, away) < glm::dot(least, least)) least = away;
  }
  const double distance = glm::length(least);
  return distance > 0 ? Surface{distance, least / distance} : Surface();
}

double share_along(const Segment& segment, const Vector& point) {
  const double squared = glm::dot(segment.span, segment.span);
  if (squared == 0) return 0;
  return std::clamp(glm::dot(point - segment.start, segment.span) / squared, 0.0, 1.0);
}

std::optional<std::array<double, 2>> crossing_of(const Segment& first, const Segment& second) {
  const Vector across = glm::cross(first.span, second.span);
  const double squared = glm::dot(across, across);
  if (!(squared > 1e-12 * glm::dot(first.span, first.span) * glm::dot(second.span, second.span)))
    return std::nullopt;
  const double along_second = std::clamp(
      glm::dot(glm::cross(second.start - first.start, first.span), across) / squared, 0.0, 1.0);
  const double along_first = share_along(first, second.start + second.span * along_second);
  if (along_first <= 0 || along_first >= 1) return std::nullopt;
  return std::array{along_first, along_second};
}

}  // namespace posewire::physics
