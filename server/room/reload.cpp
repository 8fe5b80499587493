#include "server/room/reload.h"

#include <algorithm>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"

namespace posewire::room {
namespace {

// The version in a new pack of a clip that is playing, or the same one if the pack has no other.
// A machine and a clip cannot take each other's place.
Result<state::Playable> successor(const state::Playable& clip, const LoadedPack& loaded,
                                  const RigVersion& rig, bool in_place) {
  if (!clip) return clip;
  const auto found = std::ranges::find_if(
      loaded.clips, [&](const auto& version) { return version->info.name == clip.info->name; });
  if (found == loaded.clips.end() || (*found)->info.id == clip.info->id ||
      ((*found)->info.machine() == nullptr) != (clip.info->machine() == nullptr)) {
    return clip;
  }
  return make_playable(*found, rig, in_place);
}

}  // namespace

Result<state::Changes> plan_replacements(const Character& character, const Catalog& catalog,
                                         const LoadedPack& loaded, RoomTime now) {
  state::Changes changes;
  for (const state::PlayHistory& play : character.timeline().plays()) {
    const state::Track& track = play.back();
    // A state follows its machine.
    if (!track.is_playing_at(now) || track.machine != 0) continue;
    const RigVersion& rig = *character.info().rig_version;
    Result<state::Playable> clip = successor(track.clip, loaded, rig, track.root_motion);
    Result<state::Playable> base = successor(track.additive_base, loaded, rig, track.root_motion);
    // One that was asked for by its version stays on that.
    if ((!clip || clip->info != track.clip.info) &&
        catalog.name_of(*track.clip.info).value_or(track.clip.info->name) != track.clip.info->name)
      continue;
    if (!clip || !base) {
      return located("character " + quote(character.name()), (clip ? base : clip).error());
    }
    if (clip->info != track.clip.info || base->info != track.additive_base.info) {
      changes.push_back(with_clips_replaced(track, now, *std::move(clip),
                                            *base ? base->as_additive_base() : *base));
    }
  }
  return changes;
}

}  // namespace posewire::room
