#include "server/host/input_commands.h"

#include "common/base/error.h"

namespace posewire::host {
namespace {

using wire::Input;

Result<Command> as_set(std::span<const Input> inputs, const room::Character& character) {
  SetParameters set{.character = character.name(), .fade = to_seconds(inputs.front().fade)};
  const std::span<const state::Parameter> known = character.timeline().parameters().all();
  for (const Input& input : inputs) {
    if (input.target > known.size()) return invalid("an input is of an unknown parameter");
    set.parameters[input.target == 0 ? input.name : known[input.target - 1].name] = input.number;
  }
  return Command(std::move(set));
}

Result<Command> as_adjust(std::span<const Input> inputs, const room::Character& character) {
  const Input& first = inputs.front();
  const state::PlayHistory* play = character.timeline().find(first.target);
  if (first.target != 0 && play == nullptr)
    return make_error(ErrorCode::kNotFound, "adjust: the track has ended");
  Adjust adjust{.character = character.name(),
                .track = first.target == 0 ? first.name : play->back().name,
                .fade = to_seconds(first.fade)};
  for (const Input& input : inputs) {
    if (input.kind == Input::Kind::kWeight) adjust.weight = static_cast<float>(input.number);
    if (input.kind == Input::Kind::kSpeed) adjust.speed = input.number;
  }
  return Command(std::move(adjust));
}

Result<Command> as_pose(std::span<const Input> inputs, const room::Character& character) {
  SetPose pose{character.name(), {}, inputs.front().weight, to_seconds(inputs.front().fade)};
  const std::span<const anim::Joint> joints = character.rig().joints();
  for (const Input& input : inputs) {
    if (input.target >= joints.size()) return invalid("an input is of an unknown joint");
    const std::string& name = joints[input.target].name;
    if (pose.joints.empty() || pose.joints.back().joint != name) pose.joints.push_back({name});
    if (input.kind == Input::Kind::kJointPosition) {
      pose.joints.back().position = to_plain(glm::vec3(input.place.position));
    } else {
      pose.joints.back().rotation = to_plain(input.place.rotation);
    }
  }
  return Command(std::move(pose));
}

Command as_move(std::span<const Input> inputs, const room::Character& character) {
  Move move{character.name()};
  for (const Input& input : inputs) {
    if (input.kind == Input::Kind::kRootPosition) move.position = to_plain(input.place.position);
    if (input.kind == Input::Kind::kRootRotation) move.rotation = to_plain(input.place.rotation);
  }
  return move;
}

// The first says what command they are. A client that mixes kinds only garbles its own.
Result<Command> as_command(std::span<const Input> inputs, const room::Character* character) {
  if (character == nullptr) return make_error(ErrorCode::kNotFound, "the character is gone");
  const Input& first = inputs.front();
  if (first.kind == Input::Kind::kParameter) return as_set(inputs, *character);
  if (first.is_named()) return as_adjust(inputs, *character);
  if (first.is_of_root()) return as_move(inputs, *character);
  return as_pose(inputs, *character);
}

}  // namespace

const room::Character* character_at(wire::Slot slot, const replication::Viewer& viewer,
                                    const room::Room& room) {
  const replication::Subscription* subscription = viewer.interest().subscriptions().at(slot);
  if (subscription == nullptr) return nullptr;
  const room::Character* found = room.find(subscription->character->info().name());
  return found != nullptr && found->id() == subscription->character->id() ? found : nullptr;
}

void add_commands(const wire::Inputs& inputs, const replication::Viewer& viewer,
                  const room::Room& room, Submission& out) {
  for (auto first = inputs.all.begin(); first != inputs.all.end();) {
    const auto end = std::ranges::upper_bound(inputs.all, first->command, {}, &Input::command);
    Result<Command> command = as_command({first, end}, character_at(first->slot, viewer, room));
    Ticket& ticket = out.tickets.emplace_back(Ticket{first->command});
    if (!command) ticket.refusal = command.error();
    if (first->is_of_root()) ticket.move = {inputs.moved_at, first->target};
    out.batch.commands.push_back(command ? *std::move(command) : Despawn());
    first = end;
  }
}

}  // namespace posewire::host
