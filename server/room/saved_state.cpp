#include "server/room/saved_state.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "common/assets/assets.h"
#include "common/base/limits.h"
#include "server/room/saved_character.h"

namespace posewire::room {
namespace {

// Rigs and clips that are still in use though a load has taken their names. The state carries each
// as a version of its own, and takes those away again at its end.
class OldAssets {
 public:
  OldAssets(const Catalog& catalog, std::vector<Command>& out) : catalog_(&catalog), out_(&out) {}

  std::string name_of_rig(const RigVersion& rig) {
    if (catalog_->find_rig(rig.name).get() == &rig) return rig.name;
    if (!loads_.contains(rig.id)) load(rig.id, {.name = rig.name, .rigs = {{"", rig.asset->rig}}});
    return rig.name + "@" + loads_.at(rig.id).version;
  }

  // A track takes up its clip's successor, as it does in a reload, if there is one that it can.
  std::string name_of_clip(const state::ClipInfo& clip) {
    if (const auto known = loads_.find(clip.id); known != loads_.end())
      return clip.name + "@" + known->second.version;
    if (std::optional<std::string> exact = catalog_->name_of(clip)) return *std::move(exact);
    const auto holder = catalog_->find_clip(clip.name);
    if (holder && (holder->info.machine() == nullptr) == (clip.machine() == nullptr))
      return clip.name;
    load(clip.id, bundle_of(*catalog_->find_clip(clip.id)));
    return clip.name + "@" + loads_.at(clip.id).version;
  }

  void unload_all() {
    for (const auto& [id, unload] : loads_) out_->emplace_back(unload);
  }

 private:
  static void list_with_parts(const ClipVersion& clip, std::vector<const ClipVersion*>& out) {
    for (const auto& part : clip.parts) list_with_parts(*part, out);
    if (std::ranges::count(out, &clip) == 0) out.push_back(&clip);
  }

  static anim::Bundle bundle_of(const ClipVersion& whole) {
    std::vector<const ClipVersion*> listed;
    list_with_parts(whole, listed);
    anim::Bundle bundle{.name = whole.pack};
    std::map<const ClipVersion*, std::uint32_t> numbers;
    for (const bool graphs : {false, true}) {
      for (const ClipVersion* clip : listed) {
        if ((clip->info.graph != nullptr) != graphs) continue;
        numbers.emplace(clip, numbers.size());
        const std::string& name = clip->info.name;
        std::string own = name.substr(std::min(name.size(), clip->pack.size() + 1));
        if (!graphs) {
          bundle.clips.push_back({std::move(own), clip->asset->clip()});
          continue;
        }
        bundle.graphs.push_back({std::move(own), *clip->info.graph});
        for (const auto& part : clip->parts)
          bundle.graphs.back().parts.push_back(numbers.at(part.get()));
      }
    }
    return bundle;
  }

  void load(state::AssetId id, const anim::Bundle& bundle) {
    Load command{.name = bundle.name, .data = wire::encode(anim::Bundle())};
    do {
      command.version = "old" + std::to_string(++last_version_);
    } while (catalog_->packs().contains(command.name + "@" + command.version));
    loads_.emplace(id, command);
    command.data = wire::encode(bundle);
    out_->emplace_back(std::move(command));
  }

  const Catalog* catalog_;
  std::vector<Command>* out_;
  int last_version_ = 0;
  std::map<state::AssetId, Load> loads_;  // Those that take each away.
};

// Where the last tick left the joints that physics moves.
std::vector<JointPose> bodies_of(const Room& room, const Character& character) {
  const CharacterState* last = room.state_of(character.name());
  std::vector<JointPose> poses = character.overrides().waiting_starts();
  if (last == nullptr || !poses.empty()) return poses;
  const anim::JointSet simulated = character.overrides().simulated_joints();
  for (const auto& [joint, transform] :
       room.state().sample_at(*last, room.state().tick).overrides) {
    if (!simulated[joint]) continue;
    poses.push_back({character.rig().joints()[joint].name, to_plain(transform.translation),
                     to_plain(transform.rotation)});
  }
  return poses;
}

void save_character(const Room& room, const Character& character, OldAssets& old,
                    std::vector<Command>& out) {
  Spawn spawn = saved_spawn(character);
  spawn.rig = old.name_of_rig(*character.info().rig_version);
  out.emplace_back(std::move(spawn));
  save_animation(
      character, room.time(), [&](const state::ClipInfo& clip) { return old.name_of_clip(clip); },
      out);
  for (SetPose& pose : character.overrides().outside_pose().as_commands(character.rig())) {
    pose.character = character.name();
    out.emplace_back(std::move(pose));
  }
  for (Drive& drive : character.overrides().drive_settings()) {
    drive.character = character.name();
    out.emplace_back(std::move(drive));
  }
  if (std::vector<JointPose> bodies = bodies_of(room, character); !bodies.empty())
    out.emplace_back(Drive{.character = character.name(), .start = std::move(bodies)});
  if (!character.shapes().custom().empty()) {
    out.emplace_back(SetShapes{character.name(), character.shapes().custom()});
  }
  for (const std::string& viewer : character.hidden_from()) {
    out.emplace_back(Hide{viewer, character.name()});
  }
}

}  // namespace

std::vector<Command> saved_state(const Room& room) {
  std::vector<Command> commands;
  for (const auto& [key, loaded] : room.catalog().packs()) {
    if (!loaded.saved) continue;
    const anim::Bundle& bundle = loaded.pack->bundle;
    commands.emplace_back(
        Load{.name = bundle.name, .data = wire::encode(bundle), .version = loaded.version});
  }
  save_solids(room.scenery(), commands);
  if (room.time_scale() != 1) commands.emplace_back(TimeScale{.scale = room.time_scale()});
  OldAssets old(room.catalog(), commands);
  for (const auto& character : room.characters()) {
    if (!character->despawned()) save_character(room, *character, old, commands);
  }
  for (const auto& character : room.characters()) {
    if (character->parent() != nullptr) commands.emplace_back(saved_attachment(*character));
  }
  old.unload_all();
  if (Bytes answers = room.batch_log().save(); !answers.empty())
    commands.emplace_back(Recall{std::move(answers)});
  for (const auto& [viewer, focus] : room.foci()) {
    if (!focus.locked) continue;  // A viewer sets its own again when it reconnects.
    const bool follows = room.find(focus.character) != nullptr;
    commands.emplace_back(follows ? Focus{.viewer = viewer, .character = focus.character}
                                  : Focus{.viewer = viewer, .position = to_plain(focus.position)});
  }
  return commands;
}

}  // namespace posewire::room
