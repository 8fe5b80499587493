#include "server/content/packs.h"

#include <utility>
#include <vector>

#include "common/assets/assets.h"
#include "common/base/error.h"
#include "common/commands/check_command.h"
#include "common/commands/uploads.h"
#include "server/content/formats/import.h"
#include "server/content/formats/roblox/built_in_rigs.h"

namespace posewire::content {

Result<std::shared_ptr<const room::AssetPack>> import_pack(const Load& load) {
  if (load.path.empty() == load.data.empty()) return invalid("give either a path or data");
  // No importer gives an empty bundle. Loading one takes away what has its name.
  if (load.data == wire::encode(anim::Bundle())) return room::prepare({.name = load.name});
  const formats::ImportOptions options{load.name, load.scale, load.skip_frames,
                                       load.bare_poses_are_placeholders};
  Result<formats::Imported> imported = load.path.empty() ? formats::import_bytes(load.data, options)
                                                         : formats::import_file(load.path, options);
  if (!imported) return imported.error();
  return room::prepare(std::move(imported->bundle), std::move(imported->warnings));
}

void load_built_in_rigs(room::Room& room) {
  static const auto packs = [] {
    std::vector<std::shared_ptr<const room::AssetPack>> prepared;
    prepared.reserve(formats::kBuiltInRigs.size());
    for (const std::string_view name : formats::kBuiltInRigs)
      prepared.push_back(*room::prepare(*formats::built_in_rig(name)));
    return prepared;
  }();
  // Only a clip that is playing can make a load fail.
  for (const auto& pack : packs) static_cast<void>(room.load(pack));
}

Result<Prepared> prepare_file(const Command& command) {
  if (const auto* load = std::get_if<Load>(&command)) {
    auto pack = import_pack(*load);
    if (!pack) return pack.error();
    return Prepared(*std::move(pack));
  }
  const auto& solid = std::get<SetSolid>(command);
  Result<physics::TriangleMesh> mesh = solid.path.empty()
                                           ? formats::import_mesh_bytes(solid.data, solid.name)
                                           : formats::import_mesh_file(solid.path);
  if (!mesh) return mesh.error();
  return Prepared(std::make_shared<const physics::Obstacle>(*std::move(mesh)));
}

Status apply_prepared(room::Room& room, const Command& command, const Result<Prepared>& file) {
  if (!file) return located(name_of(command), file.error());
  const auto* load = std::get_if<Load>(&command);
  const Status applied = load != nullptr
                             ? room.load(std::get<0>(*file), true, load->version)
                             : room.set_solid(std::get<SetSolid>(command).name, std::get<1>(*file));
  return applied ? applied : located(name_of(command), applied.error());
}

Status apply(room::Room& room, const Command& command, const room::Sender& sender) {
  // The room words the refusal of one that is malformed or forbidden.
  if (!may_have_file(command) || !sender.is_controller() || !check_command(command))
    return room.apply(command, sender);
  return apply_prepared(room, command, prepare_file(command));
}

}  // namespace posewire::content
