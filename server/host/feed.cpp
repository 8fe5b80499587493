#include "server/host/feed.h"

namespace posewire::host {

void Feed::take_tick(const room::TickState& state, bool with_characters) {
  events_.clear();
  for (const Event& event : waiting_.events()) events_.add(event);
  waiting_.clear();
  viewer_events_ = events().size();
  if (!with_characters) return;

  const double time = to_seconds(state.time());
  const state::Window window = state::window_of(state.rate, state.tick);
  for (const room::CharacterState& character : state.characters) {
    const std::string& name = character.info->name();
    if (character.info->first_tick == state.tick) events_.add({EventKind::kEntered, time, name});
    state::find_events(*character.timeline, window, scratch_);
    for (const state::TrackEvent& event : scratch_) events_.add(event.to_event(name, state.time()));
    const auto [travel, turn] = character.root_motion(state.previous_time(), state.time());
    if (travel != glm::dvec3(0) || turn != 0) {
      events_.add({.kind = EventKind::kRootMotion,
                   .time = time,
                   .character = name,
                   .travel = to_plain(glm::vec3(travel)),
                   .turn = static_cast<float>(turn)});
    }
    if (character.despawned) events_.add({EventKind::kLeft, time, name});
  }
}

}  // namespace posewire::host
