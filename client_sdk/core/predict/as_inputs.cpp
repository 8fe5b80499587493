#include "client_sdk/core/predict/as_inputs.h"

#include "client_sdk/core/link/input_window.h"

namespace posewire::sdk {
namespace {

struct InputMaker {
  using Kind = wire::Input::Kind;

  const RemoteCharacter& character;
  RoomTime arrival;
  std::vector<wire::Input> inputs;

  wire::Input& add(Kind kind, std::uint64_t target, double fade) {
    return inputs.emplace_back(wire::Input{.kind = kind,
                                           .slot = character.entry().slot,
                                           .target = target,
                                           .fade = from_seconds(fade)});
  }

  void add_number(Kind kind, std::uint64_t target, const std::string& name, double fade,
                  double number) {
    wire::Input& input = add(kind, target, fade);
    input.name = name;
    input.number = number;
  }

  void operator()(const SetParameters& set) {
    for (const auto& [name, value] : set.parameters) {
      const std::optional<std::size_t> index =
          character.server_timeline().controls()->parameter_index(name);
      add_number(Kind::kParameter, index ? *index + 1 : 0, name, set.fade, value);
    }
  }

  void operator()(const Adjust& adjust) {
    if (adjust.time || adjust.looped) return;
    const state::Track* track = character.server_timeline().playing(adjust.track, arrival);
    const state::PlayId play = track != nullptr && track->name == adjust.track ? track->id : 0;
    if (adjust.weight) add_number(Kind::kWeight, play, adjust.track, adjust.fade, *adjust.weight);
    if (adjust.speed) add_number(Kind::kSpeed, play, adjust.track, adjust.fade, *adjust.speed);
  }

  void operator()(const SetPose& pose) {
    for (const auto& [name, position, rotation] : pose.joints) {
      const std::optional<std::size_t> joint = character.rig()->rig().find_joint(name);
      if (!joint || (!position && !rotation)) return inputs.clear();
      if (position) add(Kind::kJointPosition, *joint, pose.fade).place.position = to_glm(*position);
      if (rotation)
        add(Kind::kJointRotation, *joint, pose.fade).place.rotation =
            glm::normalize(to_glm(*rotation));
    }
    for (wire::Input& input : inputs) input.weight = pose.weight;
  }

  void operator()(const Move& move) {
    if (!character.entry().owner_moves || move.teleport) return;
    const std::uint32_t corrections = character.corrections();
    if (move.position)
      add(Kind::kRootPosition, corrections, 0).place.position = to_glm(*move.position);
    if (move.rotation)
      add(Kind::kRootRotation, corrections, 0).place.rotation =
          glm::normalize(to_glm(*move.rotation));
  }

  void operator()(const auto& /*other*/) {}
};

}  // namespace

std::vector<wire::Input> as_inputs(const Command& command, const RemoteCharacter& character,
                                   RoomTime arrival) {
  InputMaker maker{character, arrival};
  std::visit(maker, command);
  if (maker.inputs.size() > InputWindow::kMostOfOneCommand) maker.inputs.clear();
  return std::move(maker.inputs);
}

}  // namespace posewire::sdk
