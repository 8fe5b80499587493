// Two queries by which a controller's tool reads what no viewer is sent: how a character has been
// set up, and the room's solids. A client finds their answers in Inbox::on_answer.
#pragma once

#include <posewire/commands.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "common/protocol/queries.h"

namespace posewire::room {
class Room;
}

namespace posewire::host {

// The commands that would give a new character the same `drive` settings and hit shapes.
struct CharacterSetup {
  std::vector<Drive> drives;
  std::vector<HitShape> shapes;  // None if it has its rig's.
};

// Some of the boxes and triangles of all the room's solids, which are numbered straight through.
struct SolidsPage {
  static constexpr std::size_t kMostPieces = 2048;

  std::uint64_t revision = 0;  // Pages of one revision belong together.
  std::uint64_t pieces = 0;    // In the whole room.
  std::vector<SolidBox> boxes;
  std::vector<Position> corners;  // Three for each triangle.
};

// The answer as it travels. The query must be of one of these two kinds.
Result<Bytes> inspect(const room::Room& room, const wire::Query& query);

Result<CharacterSetup> decode_setup(ByteView answer);
Result<SolidsPage> decode_solids(ByteView answer);

}  // namespace posewire::host
