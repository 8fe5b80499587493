#include "server/replication/interest/spatial_grid.h"

#include <algorithm>
#include <cmath>

namespace posewire::replication {

SpatialGrid::Cell SpatialGrid::cell_of(const glm::dvec3& place) const {
  return {static_cast<std::int64_t>(std::floor(place.x / range_)),
          static_cast<std::int64_t>(std::floor(place.z / range_))};
}

// Few characters change cell in a tick, and what is nearly in order sorts much faster.
void SpatialGrid::update(std::span<const std::unique_ptr<ReplicatedCharacter>> characters) {
  if (entries_.empty()) {
    for (const auto& character : characters) entries_.push_back({.character = character.get()});
  }
  for (Entry& entry : entries_) {
    entry.position = entry.character->position();
    entry.cell = cell_of(entry.position);
  }
  if (!std::ranges::is_sorted(entries_, {}, &Entry::cell))
    std::ranges::sort(entries_, {}, &Entry::cell);
}

void SpatialGrid::find_near(const glm::dvec3& place,
                            std::vector<const ReplicatedCharacter*>& out) const {
  const auto [x, z] = cell_of(place);
  for (const std::int64_t column : {x - 1, x, x + 1}) {
    auto entry = std::ranges::lower_bound(entries_, Cell(column, z - 1), {}, &Entry::cell);
    for (; entry != entries_.end() && entry->cell <= Cell(column, z + 1); ++entry) {
      if (glm::distance(entry->position, place) <= range_) out.push_back(entry->character);
    }
  }
}

}  // namespace posewire::replication
