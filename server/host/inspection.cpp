#include "server/host/inspection.h"

#include <posewire/v1/commands.pb.h>
#include <posewire/v1/queries.pb.h>

#include <algorithm>
#include <charconv>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/commands/check_command.h"
#include "common/commands/commands.h"
#include "server/room/room.h"

namespace posewire::host {
namespace {

static_assert(static_cast<int>(wire::Query::Kind::kSetup) == v1::Query::setup &&
              static_cast<int>(wire::Query::Kind::kSolids) == v1::Query::solids);

void put_commands(const Batch& batch, v1::Answer& out) {
  v1::Batch message;
  wire::to_message(batch, message);
  out.set_commands(message.SerializeAsString());
}

Result<Batch> commands_in(ByteView answer, v1::Answer& parsed) {
  v1::Batch message;
  if (!wire::parse_quietly(answer, parsed) ||
      !wire::parse_quietly(bytes_of(parsed.commands()), message))
    return invalid("an answer is malformed");
  Result<Batch> batch = wire::from_message(message);
  if (!batch) return batch;
  for (const Command& command : batch->commands) {
    if (const Status valid = check_command(command); !valid) return valid.error();
  }
  return batch;
}

Status put_setup(const room::Room& room, const std::string& name, v1::Answer& out) {
  const Result<const room::Character*> character = room.require(name);
  if (!character) return character.error();
  Batch batch{{SetShapes{name, (*character)->shapes().custom()}}};
  for (Drive& drive : (*character)->overrides().drive_settings()) {
    drive.character = name;
    batch.commands.emplace_back(std::move(drive));
  }
  put_commands(batch, out);
  return {};
}

Status put_solids(const physics::Scenery& scenery, const std::string& subject, v1::Answer& out) {
  std::uint32_t first = 0;
  const char* const limit = subject.data() + subject.size();
  const auto [end, fault] = std::from_chars(subject.data(), limit, first);
  if (fault != std::errc() || end != limit)
    return invalid("{} is not the number of a piece", quote(subject));

  SetSolid boxes{.name = "boxes"};
  std::size_t passed = 0;
  for (const auto& [name, entry] : scenery.entries()) {
    const physics::TriangleMesh& mesh = entry.obstacle->mesh();
    const std::size_t count = entry.obstacle->boxes().size() + mesh.triangles.size();
    const std::size_t last = std::min(passed + count, first + SolidsPage::kMostPieces);
    for (std::size_t piece = std::max<std::size_t>(passed, first); piece < last; ++piece) {
      if (mesh.triangles.empty()) {
        boxes.boxes.push_back(entry.obstacle->boxes()[piece - passed]);
        continue;
      }
      for (const std::uint32_t corner : mesh.triangles[piece - passed]) {
        for (int axis = 0; axis < 3; ++axis) out.add_corners(mesh.vertices[corner][axis]);
      }
    }
    passed += count;
  }
  put_commands({{std::move(boxes)}}, out);
  out.set_solids_revision(scenery.revision());
  out.set_pieces(passed);
  return {};
}

}  // namespace

Result<Bytes> inspect(const room::Room& room, const wire::Query& query) {
  v1::Answer out;
  out.set_query(query.id);
  const Status put = query.kind == wire::Query::Kind::kSetup
                         ? put_setup(room, query.subject, out)
                         : put_solids(room.scenery(), query.subject, out);
  if (!put) return put.error();
  const std::string bytes = out.SerializeAsString();
  return Bytes(bytes.begin(), bytes.end());
}

Result<CharacterSetup> decode_setup(ByteView answer) {
  v1::Answer parsed;
  Result<Batch> batch = commands_in(answer, parsed);
  if (!batch) return batch.error();
  CharacterSetup setup;
  for (Command& command : batch->commands) {
    if (auto* drive = std::get_if<Drive>(&command)) setup.drives.push_back(std::move(*drive));
    if (auto* shapes = std::get_if<SetShapes>(&command)) setup.shapes = std::move(shapes->shapes);
  }
  return setup;
}

Result<SolidsPage> decode_solids(ByteView answer) {
  v1::Answer parsed;
  Result<Batch> batch = commands_in(answer, parsed);
  if (!batch) return batch.error();
  if (parsed.corners_size() % 9 != 0) return invalid("an answer has a part of a triangle");
  SolidsPage page{parsed.solids_revision(), parsed.pieces()};
  for (Command& command : batch->commands) {
    if (auto* solid = std::get_if<SetSolid>(&command)) page.boxes = std::move(solid->boxes);
  }
  for (int at = 0; at < parsed.corners_size(); at += 3)
    page.corners.push_back({parsed.corners(at), parsed.corners(at + 1), parsed.corners(at + 2)});
  return page;
}

}  // namespace posewire::host
