#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "server/replication/streams/replicated_character.h"

namespace posewire::replication {

// Finds the characters within a range of a place. They are sorted by the column that they stand in,
// of a square grid over the ground that is as wide as the range.
class SpatialGrid {
 public:
  using Cell = std::pair<std::int64_t, std::int64_t>;

  explicit SpatialGrid(double range) : range_(range) {}

  Cell cell_of(const glm::dvec3& place) const;

  // Call clear() when characters have come or gone, and update() when they have moved.
  void clear() { entries_.clear(); }
  void update(std::span<const std::unique_ptr<ReplicatedCharacter>> characters);

  // Adds to `out`.
  void find_near(const glm::dvec3& place, std::vector<const ReplicatedCharacter*>& out) const;

 private:
  struct Entry {
    Cell cell;
    glm::dvec3 position;
    const ReplicatedCharacter* character = nullptr;
  };

  double range_;
  std::vector<Entry> entries_;  // By cell.
};

}  // namespace posewire::replication
