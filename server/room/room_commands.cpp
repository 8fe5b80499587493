// What each command does to a room. Everything is checked before anything is changed.
#include <algorithm>
#include <tuple>
#include <utility>

#include "common/base/error.h"
#include "common/base/overloaded.h"
#include "common/base/text.h"
#include "common/commands/check_command.h"
#include "server/room/policy.h"
#include "server/room/reload.h"
#include "server/room/room.h"
#include "server/room/saved_character.h"

namespace posewire::room {
namespace {

// For an owner, after a restore. A client may take a time-out to notice, and then needs a token.
constexpr Tick kSecondsToReturn = 30;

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
  return clip != nullptr && clip->info.id != holder->clip.info->original_id();
}

// A track that was at rest when it was saved has passed the marker that it stands on.
void resume(const Character& character, const Sender& sender, RoomTime now,
            state::Changes& changes) {
  for (state::Track& change : changes) {
    const bool at_rest = change.time_at(now + std::chrono::milliseconds(1)) == change.time_at(now);
    const bool has_run = change.time_at(now) != 0 || change.own_speed <= 0;
    if (change.id >= character.next_play_id() && (sender.carries_on || (at_rest && has_run)))
      change.sought = true;
  }
}

Result<anim::JointSet> joints_allowed_by(const Spawn& spawn, const anim::Rig& rig) {
  if (spawn.allowed_joints.empty()) return rig.all_joints();
  if (!spawn.restored) return rig.require_joints(spawn.allowed_joints);
  anim::JointSet joints;
  for (const std::string& name : spawn.allowed_joints) {
    if (const auto joint = rig.find_joint(name)) joints.set(*joint);
  }
  return joints;
}

}  // namespace

Status Room::apply(const Command& command, const Sender& sender) {
  Status status = check_command(command);
  if (status && !sender.is_controller()) status = admit(command, sender);
  warning_.clear();
  if (status) status = dispatch(command, named(character_of(command)), sender);
  if (!status) warning_.clear();
  if (!warning_.empty()) note_warning();
  return status ? status : located(name_of(command), status.error());
}

void Room::note_warning() {
  constexpr std::size_t kMostRemembered = 1024;  // Past that, the log gets no more.
  if (warned_of_.size() < kMostRemembered &&
      warned_of_.insert(std::hash<std::string>()(warning_)).second)
    new_warnings_.push_back(warning_);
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
        [&](const SetShapes& shapes) {
          targets_.forget_index();
          return character.shapes().set(shapes.shapes);
        },
        [&](const Detach&) {
          character.detach();
          return Status();
        },
        [&](const Reach& reach) { return character.constrain(reach); },
        [&](const Look& look) { return character.constrain(look); },
        [&](const Plant& plant) { return character.constrain(plant); },
        [&](const auto& other) { return act(character, other, sender); },
    }(specific);
  };
  return std::visit(Overloaded{
                        [&](const Spawn& specific) {
                          Status spawned = spawn(specific);
                          if (!spawned || !specific.restored) return spawned;
                          roster_.restored(tick_);
                          if (!specific.owner.empty())
                            roster_.expect(specific.owner,
                                           tick_ + kSecondsToReturn * options_.tick_rate);
                          return spawned;
                        },
                        [&](const Kick& specific) { return kick(specific); },
                        [&](const Recall& specific) { return batch_log_.recall(specific.answers); },
                        [&](const Focus& specific) { return focus(specific, sender); },
                        [&](const TimeScale& specific) { return scale_time(specific, named); },
                        [&](const SetSolid& specific) { return set_solid(specific); },
                        [](const Load&) -> Status { return invalid("it has not been imported"); },
                        [](const Raycast&) { return Status(); },
                        [](const Sweep&) { return Status(); },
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
  const Result<anim::JointSet> allowed = joints_allowed_by(spawn, joints);
  if (!allowed) return located("allowed_joints", allowed.error());

  CharacterInfo info{last_character_ + 1, spawn, *rig, *allowed, tick_};
  for (std::string& name : info.spawn.allowed_clips) {
    const auto clip = catalog().clip(name);
    if (clip) name = (*clip)->info.name;
    if (!clip && !spawn.restored) return located("allowed_clips", clip.error());
  }
  ++last_character_;
  Character& character =
      *characters_.emplace_back(std::make_unique<Character>(std::move(info), state_));
  index(character);
  character.set_time_scale(1, time_scale_);
  return {};
}

void Room::index(Character& character) {
  by_name_.emplace(character.name(), &character);
  if (const std::string_view owner = character.spawn().owner; !owner.empty())
    by_owner_.emplace(std::pair(owner, character.id()), &character);
}

void Room::unindex(const Character& character) {
  by_name_.erase(character.name());
  by_owner_.erase({character.spawn().owner, character.id()});
}

void Room::despawn(Character& character) {
  unindex(character);
  character.detach();
  while (!character.children().empty()) character.children().back()->detach();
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
  const auto find_clip = [&](std::string_view name,
                             anim::InPlace in_place) -> Result<state::Playable> {
    const auto clip = catalog().clip(name);
    if (!clip) return clip.error();
    Status allowed = authorize_clip(sender, character, (*clip)->info.name);
    if (allowed && name == play.clip) allowed = check_track_name(play, **clip, catalog(), sender);
    if (!allowed) return allowed.error();
    return library_.playable(*clip, character.info().rig_version, {in_place, play.retarget},
                             warning_);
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
  Result<state::Changes> changes = plan(character.timeline(), time(), play, context);
  if (changes && play.time && character.spawn().restored && character.info().first_tick == tick_)
    resume(character, sender, time(), *changes);
  return record(character, std::move(changes), sender);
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
  std::size_t count =
      present.all().size() + character.constraints().size() * limits::kParametersPerConstraint;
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
      if (character.rig().find_joint(joint)) permitted.joints.push_back({joint});
    }
    // To the character, none would mean all.
    if (permitted.joints.empty() && !character.spawn().allowed_joints.empty()) return {};
  }
  return character.set_pose(permitted, sender);
}

// It is another character to all but the game, since poses, history and bodies all follow the rig.
Status Room::act(Character& character, const SwapRig& swap, const Sender& sender) {
  const auto rig = catalog().rig(swap.rig);
  if (!rig) return rig.error();
  std::vector<Command> rest;
  if (character.parent() != nullptr) rest.emplace_back(saved_attachment(character));
  for (const Character* child : character.children()) {
    Attach attach = saved_attachment(*child);
    if (!attach.joint.empty() && !(*rig)->asset->rig->find_joint(attach.joint)) {
      return invalid("{} is attached to joint {}, which the rig lacks", quote(attach.character),
                     quote(attach.joint));
    }
    rest.emplace_back(std::move(attach));
  }
  if (characters_.size() >= 2 * options_.max_characters) {
    return make_error(ErrorCode::kLimit, "one tick is at its limit of {} characters",
                      characters_.size());
  }
  Spawn again = saved_spawn(character);
  again.rig = swap.rig;
  save_animation(
      character, time(),
      [this](const state::ClipInfo& clip) { return catalog().name_of(clip).value_or(clip.name); },
      rest);
  despawn(character);
  if (Status spawned = spawn(again); !spawned) return spawned;

  Character& successor = *named(again.character);
  for (const std::string& viewer : character.hidden_from()) successor.set_hidden(viewer, true);
  const Sender heir{.origin = sender.origin, .carries_on = true};
  // A track that the new rig cannot play ends here.
  for (const Command& command : rest)
    std::ignore = dispatch(command, named(character_of(command)), heir);
  return {};
}

Status Room::load(const std::shared_ptr<const AssetPack>& pack, bool saved, std::string version) {
  warning_.clear();
  if (!saved && version.empty() && catalog().has_file(*pack)) return {};
  Result<LoadedPack> staged = library_.stage(pack, std::move(version));
  if (!staged) return staged.error();
  LoadedPack& loaded = *staged;
  loaded.saved = saved;
  if (saved && !pack->warnings.empty()) {
    warning_ = pack->warnings.front();
    if (pack->warnings.size() > 1)
      warning_ += fmt::format("; 'posewire inspect' shows {} more", pack->warnings.size() - 1);
    note_warning();
  }
  if (library_.offers_already(loaded)) return {};
  std::vector<std::pair<Character*, state::Changes>> replacements;
  for (const auto& character : characters_) {
    if (!loaded.version.empty()) break;
    if (character->despawned()) continue;
    Result<state::Changes> changes = plan_replacements(*character, library_, loaded, time());
    if (!changes) return changes.error();
    if (!changes->empty()) replacements.emplace_back(character.get(), *std::move(changes));
  }
  library_.commit(std::move(loaded));
  for (auto& [character, changes] : replacements) character->record(std::move(changes));
  return {};
}

}  // namespace posewire::room
