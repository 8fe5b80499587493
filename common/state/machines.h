// State machines. A machine's track has no layers of its own: each stay in a state is another
// track, named "MACHINE/STATE", and a transition is a fade from one of those to the next. So only
// the server and an owner's predictor run this, and other viewers see ordinary tracks.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "common/state/rules.h"

namespace posewire::state {

// The track of a machine's first state, at full weight. `time` may lie cycles past the clip's end.
Track first_state(const Track& machine, std::uint32_t state, std::optional<double> time, PlayId id);

// The latest version of the track of the state that a machine is in, or null if it has none.
const Track* current_state(const Timeline& timeline, const Track& machine);

std::string_view machine_name_of(const Track& state);

// The first transition that is due, as changes to record; none if there is no such transition.
Changes plan_transition(const Timeline& timeline, RoomTime now, const Track& machine,
                        std::span<const std::string> triggers, PlayId next_id);

// Passes what was done to machines at `now` on to their states: a stop, a speed or a reload.
void update_states(Timeline& timeline, RoomTime now);

}  // namespace posewire::state
