#include "tools/view/constraints.h"

#include <cmath>

#include "common/protocol/rigging_controls.h"

namespace posewire::view {

// The SDK solves them and keeps none, so they are read from its frames again.
std::vector<anim::Constraint> constraints_of(const sdk::RemoteCharacter& character) {
  constexpr std::uint64_t kNumbers = 256;
  constexpr double kFineStep = 1e-4;
  const state::ControlSource* frames = character.server_timeline().controls();
  wire::Controls earlier;
  wire::Controls later;
  double share = 0;
  for (std::uint64_t number = 0; frames != nullptr && number < kNumbers; ++number) {
    const state::ControlId id = state::control_id(state::ControlKind::kConstraint, number);
    const state::ControlKeys keys = frames->keys_around(id, character.time());
    if (number == 0 && !keys.from) return {};
    // Joints and kinds are whole numbers, which must keep a step of 1.
    const auto control = [id](double value) {
      return wire::Control::quantise(id, value, value == std::round(value) ? 1 : kFineStep);
    };
    if (keys.from) earlier.push_back(control(keys.from->value));
    if (keys.to) later.push_back(control(keys.to->value));
    if (keys.from && keys.to && !keys.steps && character.time() > keys.from->time)
      share = to_seconds(character.time() - keys.from->time) /
              to_seconds(keys.to->time - keys.from->time);
  }
  std::vector<anim::Constraint> from;
  std::vector<anim::Constraint> to;
  std::vector<anim::Constraint> mixed;
  wire::read_constraints(earlier, character.rig()->rig(), from);
  wire::read_constraints(later, character.rig()->rig(), to);
  anim::mix(from, to, static_cast<float>(share), mixed);
  return mixed;
}

}  // namespace posewire::view
