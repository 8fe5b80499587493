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
                                  const std::shared_ptr<const RigVersion>& rig,
                                  anim::InPlace in_place, Library& library) {
  if (!clip) return clip;
  const auto found = std::ranges::find_if(
      loaded.clips, [&](const auto& version) { return version->info.name == clip.info->name; });
  if (found == loaded.clips.end() || (*found)->info.id == clip.info->original_id() ||
      ((*found)->info.machine() == nullptr) != (clip.info->machine() == nullptr)) {
    return clip;
  }
  std::string warning;  // It is given when the clip is next played.
  return library.playable(*found, rig, {in_place, clip.info->retargeted}, warning);
}

}  // namespace

Result<state::Changes> plan_replacements(const Character& character, Library& library,
                                         const LoadedPack& loaded, RoomTime now) {
  state::Changes changes;
  for (const state::PlayHistory& play : character.timeline().plays()) {
    const state::Track& track = play.back();
    // A state follows its machine.
    if (!track.is_playing_at(now) || track.machine != 0) continue;
    const auto& rig = character.info().rig_version;
    Result<state::Playable> clip =
        successor(track.clip, loaded, rig, state::in_place_of(track), library);
    Result<state::Playable> base =
        successor(track.additive_base, loaded, rig, state::in_place_of(track), library);
    // One that was asked for by its version stays on that.
    if ((!clip || clip->info != track.clip.info) &&
        library.catalog().name_of(*track.clip.info).value_or(track.clip.info->name) !=
            track.clip.info->name)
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
