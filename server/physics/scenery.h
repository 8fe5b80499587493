// The solids of a room. Any number of threads may call its const methods at once.
#pragma once

#include <posewire/result.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "server/physics/obstacle.h"

namespace posewire::physics {

struct SceneryHit {
  double distance = 0;    // 0 if the ray starts inside a box.
  glm::dvec3 normal{0};   // Of unit length, on the side that the ray came from.
  std::string_view name;  // Of the solid. It lasts until that is removed or replaced.
};

class Scenery {
 public:
  static constexpr std::size_t kMostSolids = 4096;
  static constexpr std::size_t kMostBoxes = 65536;
  static constexpr std::size_t kMostTrianglesInAll = 2 * kMostTriangles;

  struct Entry {
    std::shared_ptr<const Obstacle> obstacle;
    std::uint64_t revision = 0;  // At which it was set.
  };
  using Entries = std::map<std::string, Entry, std::less<>>;

  // It differs from an earlier one of the same region if any solid that reaches there has changed.
  struct Stamp {
    std::size_t solids = 0;
    std::uint64_t newest = 0;
    bool operator==(const Stamp&) const = default;
  };

  // Adds or replaces a solid, or with null removes it, if there is one. A refusal changes nothing.
  Status set(const std::string& name, std::shared_ptr<const Obstacle> obstacle);

  bool empty() const { return entries_.empty(); }
  const Entries& entries() const { return entries_; }
  std::uint64_t revision() const { return revision_; }
  Stamp stamp(const Bounds& region) const;

  // The nearest solid within `max_distance`, which may be infinite. Triangles have two sides.
  std::optional<SceneryHit> cast(const glm::dvec3& origin, const glm::dvec3& unit_direction,
                                 double max_distance) const;
  // The pieces whose bounds overlap the region.
  void find(const Bounds& region, Finder<const Piece&> found) const;

 private:
  Entries entries_;
  ChangingTree tree_;  // Of the entries.
  std::size_t boxes_ = 0;
  std::size_t triangles_ = 0;
  std::uint64_t revision_ = 0;
};

}  // namespace posewire::physics
