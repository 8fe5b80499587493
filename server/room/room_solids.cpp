// The `solid` command, and the solids' part of saved state.
#include <utility>

#include "common/base/error.h"
#include "server/room/room.h"
#include "server/room/saved_state.h"

namespace posewire::room {

Status Room::set_solid(const SetSolid& solid) {
  if (!solid.path.empty() || !solid.data.empty()) return invalid("it has not been imported");
  if (solid.boxes.empty()) return set_solid(solid.name, nullptr);
  return set_solid(solid.name, std::make_shared<const physics::Obstacle>(solid.boxes));
}

Status Room::set_solid(const std::string& name, std::shared_ptr<const physics::Obstacle> obstacle) {
  warning_.clear();
  return scenery_.set(name, std::move(obstacle));
}

void save_solids(const physics::Scenery& scenery, std::vector<Command>& out) {
  for (const auto& [name, entry] : scenery.entries()) {
    SetSolid solid{.name = name, .boxes = entry.obstacle->boxes()};
    if (solid.boxes.empty()) solid.data = encode(entry.obstacle->mesh());
    out.emplace_back(std::move(solid));
  }
}

}  // namespace posewire::room
