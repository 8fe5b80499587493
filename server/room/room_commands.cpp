// What each command does to a room. Everything is checked before anything is changed.
#include <algorithm>
#include <utility>

#include "common/base/error.h"
#include "common/base/overloaded.h"
#include "common/base/text.h"
#include "common/commands/check_command.h"
#include "server/room/policy.h"
#include "server/room/reload.h"
#include "server/room/room.h"

namespace posewire::room {
namespace {

// Otherwise the game's own play of that clip would find its track playing, and do nothing.
Status check_track_name(const Play& play, const ClipVersion& clip, const Catalog& catalog,
                        const Sender& sender) {
  const auto namesake = sender.is_controller() ? nullptr : catalog.find_clip(play.track);
  if (namesake == nullptr || namesake->info.id == clip.info.id) return {};
  return make_error(ErrorCode::kForbidden, "an owner may not name a track after another clip");
}

// The same goes for a name that the game makes up: an owner may have played something else under
// it.
bool is_name_usurped(const Play& play, const Character& character, const Catalog& catalog,
                     RoomTime now) {
  const OwnerLedger* ledger = character.owner_ledger();
  const state::Track* holder =
      ledger != nullptr ? character.timeline().playing(play.track, now) : nullptr;
  if (holder == nullptr || !ledger->has_started(holder->id)) return false;
  const auto clip = catalog.find_clip(play.clip);
  return clip != nullptr && clip->info.id != holder->clip.info->id;
}

// An owner may have left tracks to fade slowly, and they must not outlast a stop of everything.
void hurry_fades(const Character& character, const StopAll& stop, RoomTime now,
                 state::Changes& changes) {
  if (character.owner_ledger() == nullptr) return;
  const Duration fade = from_seconds(stop.fade);
  character.timeline().for_each_at(now, [&](const state::Track& track) {
    if (track.is_playing_at(now) || track.machine != 0 ||
        std::ranges::count(stop.except, track.name) > 0)
      return;
    if (track.changed_at(now).weight.left_at(now) > fade)
      changes.push_back(track.faded_out(now, fade));
  });
}

}  // namespace

Status Room::apply(const Command& command, const Sender& sender) {
  Status status = check_command(command);
  if (status && !sender.is_controller()) status = admit(command, sender);
  if (status) status = dispatch(command, named(character_of(command)), sender);
  return status ? status : located(name_of(command), status.error());
}

Status Room::dispatch(const Command& command, Character* named, const Sender& sender) {
  const auto on_character = [&](const auto& specific) -> Status {
    if (named == nullptr) return require(specific.character).error();
    Character& character = *named;
    return Overloaded{
        [&](const Show& show) {
          character.set_hidden(show.viewer, false);
          return Status();
        },
        [&](const Drive& drive) { return character.drive(drive, state_); },
        [&](const Impulse& impulse) { return character.impulse(impulse, state_); },
        [&](const SetShapes& shapes) { return character.shapes().set(shapes.shapes); },
        [&](const auto& other) { return act(character, other, sender); },
    }(specific);
  };
  return std::visit(Overloaded{
                        [&](const Spawn& specific) { return spawn(specific); },
                        [&](const Focus& specific) { return focus(specific, sender); },
                        [&](const TimeScale& specific) { return scale_time(specific, named); },
                        [](const Load&) -> Status { return invalid("it has not been imported"); },
                        [](const Raycast&) { return Status(); },
                        on_character,
                    },
                    command);
}

Status Room::spawn(const Spawn& spawn) {
  if (by_name_.contains(spawn.character)) {
    return make_error(ErrorCode::kConflict, "character {} exists already", quote(spawn.character));
  }
  // Those despawned in this tick still take memory, so they have a limit too.
  if (by_name_.size() >= options_.max_characters ||
      characters_.size() >= 2 * options_.max_characters) {
    return make_error(ErrorCode::kLimit, "the room is at its limit of {} characters",
                      options_.max_characters);
  }
  const auto rig = catalog().rig(spawn.rig);
  if (!rig) return rig.error();
  const anim::Rig& joints = *(*rig)->asset->rig;
  const Result<anim::JointSet> allowed = joints.require_joints(spawn.allowed_joints);
  if (!allowed) return located("allowed_joints", allowed.error());

  CharacterInfo info{last_character_ + 1, spawn, *rig,
                     allowed->any() ? *allowed : joints.all_joints(), tick_};
  for (std::string& name : info.spawn.allowed_clips) {
    const auto clip = catalog().clip(name);
    if (!clip) return located("allowed_clips", clip.error());
    name = (*clip)->info.name;
  }
  ++last_character_;
  Character& character =
      *characters_.emplace_back(std::make_unique<Character>(std::move(info), state_));
  by_name_.emplace(character.name(), &character);
  character.set_time_scale(1, time_scale_);
  return {};
}

void Room::despawn(Character& character) {
  by_name_.erase(character.name());
  character.despawn();
}

Status Room::act(Character& character, const Move& move, const Sender& sender) const {
  if (!sender.is_controller()) return move_for_owner(character, move, sender);
  character.move(move);
  return {};
}

Status Room::act(Character& character, const Despawn& /*despawn*/, const Sender& /*sender*/) {
  despawn(character);
  return {};
}

Status Room::record(Character& character, Result<state::Changes> changes,
                    const Sender& sender) const {
  if (!changes) return changes.error();
  if (Status allowed = authorize_changes(sender, character, time(), *changes, options_); !allowed) {
    return allowed;
  }
  if (changes->empty()) return {};
  if (!sender.is_controller())
    character.owner(options_).ledger.note(character.timeline(), *changes, time(),
                                          tells_whole_tracks_);
  character.record(*std::move(changes), sender.origin);
  return {};
}

Status Room::act(Character& character, const Play& play, const Sender& sender) {
  const auto find_clip = [&](std::string_view name, bool in_place) -> Result<state::Playable> {
    const auto clip = catalog().clip(name);
    if (!clip) return clip.error();
    Status allowed = authorize_clip(sender, character, (*clip)->info.name);
    if (allowed && name == play.clip) allowed = check_track_name(play, **clip, catalog(), sender);
    if (!allowed) return allowed.error();
    return make_playable(*clip, *character.info().rig_version, in_place);
  };
  const auto evicts = [&](const state::Track& track, RoomTime now) {
    return may_evict(sender, character, track, now);
  };
  const state::PlayContext context{character.rig(), character.next_play_id(), std::cref(find_clip),
                                   !sender.is_controller(), std::cref(evicts)};
  if (sender.is_controller() && is_name_usurped(play, character, catalog(), time())) {
    Play again = play;
    again.restart = true;
    return record(character, plan(character.timeline(), time(), again, context), sender);
  }
  return record(character, plan(character.timeline(), time(), play, context), sender);
}

Status Room::act(Character& character, const Stop& stop, const Sender& sender) {
  return record(character, plan(character.timeline(), time(), stop), sender);
}

Status Room::act(Character& character, StopAll stop, const Sender& sender) {
  // For an owner, "all" is all that it may stop.
  character.timeline().for_each_at(time(), [&](const state::Track& track) {
    if (!sender.is_controller() && track.is_playing_at(time()) &&
        !character.info().allows_clip(track.clip.info->name)) {
      stop.except.push_back(track.name);
    }
  });
  state::Changes changes = *plan(character.timeline(), time(), stop);
  if (sender.is_controller()) hurry_fades(character, stop, time(), changes);
  return record(character, std::move(changes), sender);
}

Status Room::act(Character& character, const Adjust& adjust, const Sender& sender) {
  return record(character, plan(character.timeline(), time(), adjust), sender);
}

Status Room::act(Character& character, const SetParameters& set, const Sender& sender) const {
  const state::Parameters& present = character.timeline().parameters();
  std::size_t count = present.all().size();
  const std::size_t most =
      sender.is_controller() ? limits::kParameters : limits::owners_share(limits::kParameters);
  for (const auto& [name, value] : set.parameters) {
    if (present.find(name) != nullptr) continue;
    if (Status known = authorize_parameter(sender, name, catalog()); !known) return known;
    if (++count > most) {
      return make_error(ErrorCode::kLimit, "the character is at {} limit of {} parameters",
                        sender.is_controller() ? "its" : "an owner's", most);
    }
  }
  character.set(set, sender);
  return {};
}

Status Room::act(Character& character, const Trigger& trigger, const Sender& sender) const {
  if (!std::ranges::binary_search(catalog().triggers(), std::string_view(trigger.name)))
    return unknown_name("trigger", trigger.name, catalog().triggers());
  character.trigger(trigger.name, sender.origin);
  return {};
}

Status Room::scale_time(const TimeScale& command, Character* named) {
  if (command.character.empty()) {
    time_scale_ = command.scale;
    for (const auto& character : characters_)
      character->set_time_scale(character->own_time_scale(), time_scale_);
    return {};
  }
  if (named == nullptr) return require(command.character).error();
  named->set_time_scale(command.scale, time_scale_);
  return {};
}

Status Room::act(Character& character, const SetPose& pose, const Sender& sender) const {
  SetPose permitted = pose;
  for (const JointPose& entry : pose.joints) {
    const Result<std::size_t> joint = character.rig().require_joint(entry.joint);
    if (!joint) return joint.error();
    const auto position = entry.position ? std::optional(to_glm(*entry.position)) : std::nullopt;
    if (Status allowed = authorize_joint(sender, character, *joint, position, options_); !allowed) {
      return allowed;
    }
  }
  if (pose.joints.empty() && !sender.is_controller()) {
    for (const std::string& joint : character.spawn().allowed_joints) {
      permitted.joints.push_back({joint});
    }
  }
  return character.set_pose(permitted, sender);
}

Status Room::act(Character& character, const Hide& hide, const Sender& /*sender*/) const {
  const auto& hidden_from = character.hidden_from();
  if (hidden_from.size() >= options_.max_viewers && !hidden_from.contains(hide.viewer)) {
    return make_error(ErrorCode::kLimit, "{} is hidden from the limit of {} viewers already",
                      quote(character.name()), options_.max_viewers);
  }
  character.set_hidden(hide.viewer, true);
  return {};
}

Status Room::focus(const Focus& focus, const Sender& sender) {
  const std::string viewer(focus.viewer.empty() ? sender.name : focus.viewer);
  if (viewer.empty()) return invalid("the viewer name is empty");
  const auto current = foci_.find(viewer);
  if (current != foci_.end() && current->second.locked && !sender.is_controller()) {
    return make_error(ErrorCode::kForbidden, "a controller has set this viewer's focus");
  }
  if (!focus.position && focus.character.empty()) {
    if (current != foci_.end()) foci_.erase(current);
    return {};
  }
  const std::size_t most = 4 * limits::kViewers;
  if (current == foci_.end() && foci_.size() >= most) {
    return make_error(ErrorCode::kLimit, "the room is at its limit of {} foci", most);
  }
  if (!focus.character.empty()) {
    if (const auto followed = require(focus.character); !followed) return followed.error();
  }
  foci_[viewer] = {to_glm(focus.position.value_or(Position())), focus.character,
                   sender.is_controller() && viewer != sender.name, tick_};
  return {};
}

Status Room::load(std::shared_ptr<const AssetPack> pack, bool saved) {
  Result<LoadedPack> staged = library_.stage(std::move(pack));
  if (!staged) return staged.error();
  LoadedPack& loaded = *staged;
  loaded.saved = saved;
  std::vector<std::pair<Character*, state::Changes>> replacements;
  for (const auto& character : characters_) {
    if (character->despawned()) continue;
    Result<state::Changes> changes = plan_replacements(*character, loaded, time());
    if (!changes) return changes.error();
    if (!changes->empty()) replacements.emplace_back(character.get(), *std::move(changes));
  }
  library_.commit(std::move(loaded));
  for (auto& [character, changes] : replacements) character->record(std::move(changes));
  return {};
}

void Room::viewer_left(std::string_view name) {
  if (const auto focus = foci_.find(name); focus != foci_.end() && !focus->second.locked) {
    foci_.erase(focus);
  }
  for (const auto& character : characters_) {
    if (character->despawned() || character->spawn().owner != name) continue;
    const WhenOwnerLeaves fate = character->spawn().when_owner_leaves;
    if (fate == WhenOwnerLeaves::kDespawn) despawn(*character);
    if (fate == WhenOwnerLeaves::kStop) {
      const StopAll stop;
      state::Changes changes = *plan(character->timeline(), time(), stop);
      hurry_fades(*character, stop, time(), changes);
      character->record(std::move(changes));
      character->release_pose(from_seconds(stop.fade));
    }
  }
}

}  // namespace posewire::room
