#include "server/room/bakes.h"

#include <map>
#include <set>

namespace posewire::room {
namespace {

using RigHandle = std::shared_ptr<const RigVersion>;
using NewRigs = std::map<std::string_view, RigHandle>;  // By character, from earlier commands.

void add_unbaked(const std::shared_ptr<const ClipVersion>& clip, const RigHandle& rig,
                 Library::Use use, std::set<Bake>& out) {
  if (!clip || !rig) return;
  for (const auto& part : clip->parts) add_unbaked(part, rig, use, out);
  const Bake bake{clip->asset, rig->asset, use.in_place, use.retarget || clip->pack != rig->pack,
                  use.retarget};
  if (!clip->info.graph && !bake.is_done()) out.insert(bake);
}

void add_for_play(const Room& room, const Play& play, const Sender& sender, const NewRigs& new_rigs,
                  std::set<Bake>& out) {
  const Character* character = room.find(play.character);
  if (!sender.is_controller() && (character == nullptr || !sender.owns(character->info()))) return;
  RigHandle rig = character != nullptr ? character->info().rig_version : nullptr;
  if (const auto given = new_rigs.find(play.character); given != new_rigs.end())
    rig = given->second;
  for (const std::string* name : {&play.clip, &play.additive_base}) {
    const auto clip = room.catalog().find_clip(*name);
    const bool is_barred = clip && character != nullptr && !sender.is_controller() &&
                           !character->info().allows_clip(clip->info.name);
    if (!is_barred) add_unbaked(clip, rig, {state::in_place_of(play), play.retarget}, out);
  }
}

}  // namespace

bool Bake::is_done() const {
  if (is_foreign && !clip->adaptations->knows(rig, retarget)) return false;
  const Result<Adaptation> adapted =
      is_foreign ? clip->adaptations->to(rig, retarget) : Adaptation();
  return !adapted || (adapted->clip ? adapted->clip : clip)->bindings->is_baked(rig, in_place);
}

void Bake::run() const {
  const Result<Adaptation> adapted =
      is_foreign ? clip->adaptations->to(rig, retarget) : Adaptation();
  if (adapted) std::ignore = (adapted->clip ? adapted->clip : clip)->bindings->bind(rig, in_place);
}

std::vector<Bake> bakes_needed(const Room& room, std::span<const Command> commands,
                               const Sender& sender) {
  const Catalog& catalog = room.catalog();
  NewRigs new_rigs;
  std::set<Bake> bakes;
  for (const Command& command : commands) {
    if (const auto* play = std::get_if<Play>(&command))
      add_for_play(room, *play, sender, new_rigs, bakes);
    if (!sender.is_controller()) continue;
    if (const auto* spawn = std::get_if<Spawn>(&command))
      new_rigs[spawn->character] = catalog.find_rig(spawn->rig);
    if (const auto* swap = std::get_if<SwapRig>(&command)) {
      const RigHandle& rig = new_rigs[swap->character] = catalog.find_rig(swap->rig);
      const Character* character = room.find(swap->character);
      if (character == nullptr) continue;
      character->timeline().for_each_at(room.time(), [&](const state::Track& track) {
        add_unbaked(catalog.find_clip(track.clip.info->name), rig,
                    {state::in_place_of(track), track.clip.info->retargeted}, bakes);
      });
    }
  }
  return {bakes.begin(), bakes.end()};
}

}  // namespace posewire::room
