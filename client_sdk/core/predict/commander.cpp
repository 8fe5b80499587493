#include "client_sdk/core/predict/commander.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "client_sdk/core/predict/as_inputs.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "common/commands/check_command.h"

namespace posewire::sdk {
namespace {

Status fill_in(Load& load, Storage* storage) {
  if (load.path.empty()) {
    if (load.data.size() <= limits::kFileBytes) return {};
    return make_error(ErrorCode::kLimit, "the data is over the limit of {} bytes",
                      limits::kFileBytes);
  }
  if (storage == nullptr) return invalid("this client cannot read files; give the data instead");
  return storage->read_file_of(load);
}

Status fill_in(SetSolid& solid, Storage* storage) {
  Load file{.name = solid.name, .path = std::move(solid.path), .data = std::move(solid.data)};
  Status read = fill_in(file, storage);
  solid.path.clear();
  solid.data = std::move(file.data);
  return read;
}

Status prepare(Command& command, Storage* storage) {
  Status status = check_command(command);
  if (auto* load = std::get_if<Load>(&command); status && load != nullptr)
    status = fill_in(*load, storage);
  if (auto* solid = std::get_if<SetSolid>(&command); status && solid != nullptr)
    status = fill_in(*solid, storage);
  return status ? status : located(name_of(command), status.error());
}

template <typename... Args>
Result<state::Changes> plan_on(const RemoteCharacter& character, const Args&... args) {
  const state::Timeline& shown = character.shown_timeline();
  const std::optional<state::Timeline> resolved = shown.resolved_at(character.time());
  return state::plan(resolved ? *resolved : shown, character.time(), args...);
}

std::optional<state::Changes> plan_other(const RemoteCharacter& character, const Command& command) {
  return std::visit(
      [&](const auto& specific) -> std::optional<state::Changes> {
        if constexpr (requires { state::plan(state::Timeline(), RoomTime(), specific); }) {
          Result<state::Changes> changes = plan_on(character, specific);
          if (changes && !changes->empty()) return *std::move(changes);
        }
        return std::nullopt;
      },
      command);
}

bool may_command(const RemoteCharacter* character) {
  return character != nullptr && character->entry().owned && character->entry().owner_commands;
}

// What changes no track by itself. Anyone's trigger may be meant for a local machine.
void predict_input(RemoteCharacter& character, const Command& command, CommandId id) {
  const auto* trigger = std::get_if<Trigger>(&command);
  const bool has_local_plays = !character.entry().owned && character.predictor() != nullptr;
  if (trigger != nullptr && (may_command(&character) || has_local_plays))
    character.predict(*trigger, id);
  const auto* set = std::get_if<SetParameters>(&command);
  if (set != nullptr && may_command(&character)) character.predict(*set, id);
}

bool has_all_curves(const state::Playable& clip) {
  for (std::size_t part = 0; part < clip.info->parts.size(); ++part) {
    if (!clip.part(part).has_curves()) return false;
  }
  return clip.has_curves();
}

bool is_local_only(const RemoteCharacter& character, const state::Track& track) {
  return character.predictor() != nullptr && character.predictor()->is_local_only(track);
}

}  // namespace

std::string Commander::full_name(const std::string& track) const {
  const state::ClipInfo* clip = assets.find_clip(track);
  return clip != nullptr ? clip->name : track;
}

Result<state::Changes> Commander::plan_play(const RemoteCharacter& character,
                                            const Play& play) const {
  const auto find = [&](std::string_view name, anim::InPlace in_place) -> Result<state::Playable> {
    const state::ClipInfo* info =
        assets.find_clip(name, character.rig()->offer().id, play.retarget);
    state::Playable clip = info != nullptr
                               ? assets.playable(info->id, character.rig(), in_place, true)
                               : state::Playable();
    if (clip && has_all_curves(clip)) return clip;
    return make_error(ErrorCode::kNotFound,
                      "clip {} has not reached this client, or does not fit the rig", quote(name));
  };
  const Predictor* predictor = character.predictor();
  const state::PlayId id =
      predictor != nullptr ? predictor->next_play_id() : state::kFirstLocalPlay + 1;
  return plan_on(character, play, state::PlayContext{character.rig()->rig(), id, find});
}

bool Commander::will_be_playing(const Play& play, std::string_view track) const {
  const std::string& character = play.character;
  if (const std::optional<bool> intended = queue.will_play(character, track)) return *intended;
  const RemoteCharacter* known = replica != nullptr ? replica->find_latest(character) : nullptr;
  const state::Track* playing =
      known != nullptr ? known->server_timeline().playing(track, arrival) : nullptr;
  if (playing == nullptr || playing->name != track) return false;
  // If an owner has taken the name for another clip, the server will take it back.
  return role != Role::kController || playing->clip.info->name == full_name(play.clip);
}

Result<CommandId> Commander::send_play(Play play) const {
  const std::string track = play.track.empty() ? full_name(play.clip) : play.track;
  RemoteCharacter* character = shown(play.character);
  const bool owned = may_command(character);
  // Where a prediction is ahead of the server, it alone knows whether the track is playing.
  const bool ahead =
      owned && character->predictor() != nullptr && character->predictor()->leads(track);
  if (!play.restart && !ahead && will_be_playing(play, track)) return CommandId{0};

  Result<state::Changes> changes = owned ? plan_play(*character, play) : Error();
  if (ahead && changes && changes->empty()) return CommandId{0};
  play.restart = play.restart || (ahead && changes);
  const CommandId id = queue.add(std::move(play), track);
  if (changes && !changes->empty()) character->predict(*std::move(changes), id);
  return id;
}

CommandQueue::Added Commander::enqueue(const Command& command,
                                       const RemoteCharacter* character) const {
  if (sends_inputs() && may_command(character) && !character->left_at()) {
    std::vector<wire::Input> inputs = as_inputs(command, *character, arrival);
    if (!inputs.empty()) return queue.add(inputs, stamp);
  }
  const auto* stop = std::get_if<Stop>(&command);
  return {queue.add(command, stop != nullptr ? full_name(stop->track) : "")};
}

Result<CommandId> Commander::send_other(Command command) const {
  RemoteCharacter* character = shown(character_of(command));
  if (character == nullptr && !std::holds_alternative<Stop>(command))
    return queue.add(std::move(command));
  std::optional<state::Changes> changes =
      character != nullptr ? plan_other(*character, command) : std::nullopt;
  const auto local = [&](const state::Track& track) { return is_local_only(*character, track); };
  if (changes && !std::holds_alternative<StopAll>(command) && local(changes->front())) {
    character->predict(*std::move(changes), 0);
    return CommandId{0};
  }
  auto* move = std::get_if<Move>(&command);
  const bool moves = move != nullptr && sends_inputs() && may_command(character) &&
                     character->entry().owner_moves && !move->teleport;
  if (moves) *move = character->without_offset(std::move(*move));

  const auto [id, is_likely_taken] = enqueue(command, character);
  // A refused move is undone by a ruling, from where the owner has got to by then.
  if (moves) character->predict(*move, id);
  if (character == nullptr || !is_likely_taken) return id;
  predict_input(*character, command, id);
  const auto* pose = std::get_if<SetPose>(&command);
  if (pose != nullptr && has_rulings && may_command(character)) character->predict(*pose, id);
  if (changes && !may_command(character)) std::erase_if(*changes, std::not_fn(local));
  if (changes && !changes->empty()) character->predict(*std::move(changes), id);
  return id;
}

Result<CommandId> Commander::send(Command command) const {
  if (const Status valid = prepare(command, storage); !valid) return valid.error();
  if (const Status room = queue.check_room_for(1); !room) return room.error();
  if (auto* play = std::get_if<Play>(&command)) return send_play(std::move(*play));
  return send_other(std::move(command));
}

Result<CommandId> Commander::send(Batch batch) const {
  if (batch.commands.empty()) return invalid("the batch has no commands");
  if (const Status room = queue.check_room_for(batch.commands.size()); !room) return room.error();
  if (const Status named = batch.key.empty() ? Status() : check_name("key", batch.key); !named)
    return named.error();
  for (std::size_t index = 0; index < batch.commands.size(); ++index) {
    const Status valid = prepare(batch.commands[index], storage);
    if (!valid) return located(fmt::format("commands[{}]", index), valid.error());
  }
  return queue.add(std::move(batch));
}

Result<RemoteCharacter*> Commander::check_unsent(const Play& play) const {
  if (const Status valid = check_command(play); !valid) return located("play", valid.error());
  if (RemoteCharacter* character = shown(play.character)) return character;
  return make_error(ErrorCode::kNotFound, "character {} is not in sight", quote(play.character));
}

Status Commander::predict(const Play& play) const {
  const Result<RemoteCharacter*> found = check_unsent(play);
  if (!found) return found.error();
  RemoteCharacter& character = **found;
  if (play.key.empty())
    return invalid("predict: the play needs a key, for the server's to confirm it by");
  if (!character.entry().owned) {
    return make_error(ErrorCode::kForbidden, "this viewer does not own character {}",
                      quote(play.character));
  }
  if (!has_rulings)
    return make_error(ErrorCode::kUnavailable, "the server is too old to confirm a key");

  // The server's own may have got here first.
  bool is_shown = false;
  character.server_timeline().for_each_at(character.time(), [&](const state::Track& track) {
    const bool is_claimed =
        character.predictor() != nullptr && character.predictor()->runs(track.id);
    is_shown =
        is_shown || (track.key == play.key && !is_claimed && track.is_playing_at(character.time()));
  });
  if (is_shown) return {};
  Result<state::Changes> changes = plan_play(character, play);
  if (!changes) return changes.error();
  character.predict_under_key(*std::move(changes),
                              play.track.empty() ? full_name(play.clip) : play.track, play.key);
  return {};
}

Status Commander::play_local(const Play& play) const {
  const Result<RemoteCharacter*> found = check_unsent(play);
  if (!found) return found.error();
  RemoteCharacter* character = *found;
  Result<state::Changes> changes = plan_play(*character, play);
  if (!changes) return changes.error();
  for (const state::Track& change : *changes) {
    if (character->shown_timeline().find(change.id) != nullptr &&
        !is_local_only(*character, change)) {
      return make_error(ErrorCode::kConflict, "a local track may not stop the server's track {}",
                        quote(change.name));
    }
  }
  if (!changes->empty()) character->predict(*std::move(changes), 0);
  return {};
}

}  // namespace posewire::sdk
