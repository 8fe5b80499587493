#include "server/room/tick_state.h"

#include <algorithm>

namespace posewire::room {

bool CharacterInfo::allows_clip(std::string_view clip) const {
  const std::vector<std::string>& allowed = spawn.allowed_clips;
  return allowed.empty() || std::ranges::find(allowed, clip) != allowed.end();
}

const CharacterState* TickState::find(CharacterId id) const {
  if (characters.empty()) return nullptr;
  const std::span<const Sample> samples = history.at(tick);
  const auto found = std::ranges::lower_bound(samples, id, {}, &Sample::character);
  if (found == samples.end() || found->character != id) return nullptr;
  return &characters[static_cast<std::size_t>(found - samples.begin())];
}

const FocusState* TickState::focus_of(std::string_view viewer) const {
  const auto found = std::ranges::lower_bound(foci, viewer, std::less(), &FocusState::viewer);
  return found != foci.end() && found->viewer == viewer ? &*found : nullptr;
}

Tick TickState::oldest_tick(const CharacterState& character) const {
  return std::max(history.oldest(), character.info->first_tick);
}

Tick TickState::nearest_tick(const CharacterState& character, Tick wanted) const {
  return std::clamp(wanted, oldest_tick(character), tick);
}

const Sample& TickState::sample_at(const CharacterState& character, Tick wanted) const {
  // It is where it is now, or further on if others have despawned since.
  const auto index = static_cast<std::size_t>(&character - characters.data());
  const std::span<const Sample> rest = history.at(nearest_tick(character, wanted)).subspan(index);
  const CharacterId id = character.info->id;
  if (rest.front().character == id) return rest.front();
  return *std::ranges::lower_bound(rest, id, {}, &Sample::character);
}

void TickState::pose_at(const CharacterState& character, Tick wanted, state::PoseScratch& scratch,
                        anim::Pose& out) const {
  state::evaluate(character.pose_state(sample_at(character, wanted)),
                  rate.time_of(nearest_tick(character, wanted)), scratch, out);
}

void TickState::for_each_event(std::vector<state::TrackEvent>& scratch,
                               const std::function<void(const Event&)>& visit) const {
  const state::Window window = state::window_of(rate, tick);
  for (const CharacterState& character : characters) {
    state::find_events(*character.timeline, window, scratch);
    for (const state::TrackEvent& event : scratch)
      visit(event.to_event(character.info->name(), time()));
  }
}

}  // namespace posewire::room
