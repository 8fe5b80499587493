#include "server/physics/scenery.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/base/error.h"
#include "common/base/limits.h"

namespace posewire::physics {
namespace {

const Scenery::Entries::value_type& entry_at(const void* item) {
  return *static_cast<const Scenery::Entries::value_type*>(item);
}

Status check_total(std::size_t count, std::size_t most, std::string_view noun) {
  if (count <= most) return {};
  return make_error(ErrorCode::kLimit, "the room would be over its limit of {} {}", most, noun);
}

}  // namespace

Status Scenery::set(const std::string& name, std::shared_ptr<const Obstacle> obstacle) {
  const auto old = entries_.find(name);
  std::size_t solids = entries_.size();
  std::size_t boxes = boxes_;
  std::size_t triangles = triangles_;
  if (old != entries_.end()) {
    solids -= 1;
    boxes -= old->second.obstacle->boxes().size();
    triangles -= old->second.obstacle->mesh().triangles.size();
  }
  if (obstacle) {
    solids += 1;
    boxes += obstacle->boxes().size();
    triangles += obstacle->mesh().triangles.size();
  }
  Status fits = check_total(solids, kMostSolids, "solids");
  if (fits) fits = check_total(boxes, kMostBoxes, "boxes");
  if (fits) fits = check_total(triangles, kMostTrianglesInAll, "triangles");
  if (!fits) return fits;

  boxes_ = boxes;
  triangles_ = triangles;
  ++revision_;
  if (old != entries_.end()) {
    tree_.erase(&*old);
    entries_.erase(old);
  }
  if (obstacle) {
    const auto& added = *entries_.emplace(name, Entry{std::move(obstacle), revision_}).first;
    tree_.insert(&added, added.second.obstacle->bounds());
  }
  return {};
}

Scenery::Stamp Scenery::stamp(const Bounds& region) const {
  Stamp stamp;
  tree_.find(region, [&](const void* item) {
    stamp = {stamp.solids + 1, std::max(stamp.newest, entry_at(item).second.revision)};
  });
  return stamp;
}

std::optional<SceneryHit> Scenery::cast(const glm::dvec3& origin, const glm::dvec3& unit_direction,
                                        double max_distance) const {
  double reach = std::min(max_distance, 8 * limits::kWorldExtent);  // Across the whole world.
  std::optional<SceneryHit> nearest;
  if (!(reach >= 0) || !std::isfinite(glm::length(origin + unit_direction))) return nearest;
  tree_.find(line_of(origin, unit_direction, reach), [&](const void* item) {
    const auto& [name, entry] = entry_at(item);
    const std::optional<Surface> hit = entry.obstacle->cast(origin, unit_direction, reach);
    // A tie goes by name, since a restored room's tree has another order.
    if (!hit || (nearest && hit->distance == reach && nearest->name < name)) return;
    nearest = {hit->distance, hit->normal, name};
    reach = hit->distance;
  });
  return nearest;
}

void Scenery::find(const Bounds& region, Finder<const Piece&> found) const {
  tree_.find(region,
             [&](const void* item) { entry_at(item).second.obstacle->find(region, found); });
}

}  // namespace posewire::physics
