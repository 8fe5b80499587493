#include "server/content/packs.h"

#include <utility>
#include <vector>

#include "common/assets/assets.h"
#include "common/base/error.h"
#include "common/commands/check_command.h"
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

Status apply(room::Room& room, const Command& command, const room::Sender& sender) {
  const auto* load = std::get_if<Load>(&command);
  // The room words the refusal of a load that is malformed or forbidden.
  if (load == nullptr || !sender.is_controller() || !check_command(command))
    return room.apply(command, sender);
  const auto pack = import_pack(*load);
  const Status loaded = pack ? room.load(*pack, true, load->version) : pack.error();
  return loaded ? loaded : located(name_of(command), loaded.error());
}

}  // namespace posewire::content
