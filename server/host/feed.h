#pragma once

#include <posewire/types.h>

#include <span>
#include <string_view>
#include <vector>

#include "common/state/event_buffer.h"
#include "server/room/sender.h"

namespace posewire::host {

constexpr std::string_view role_name(Role role) {
  if (role == Role::kController) return "controller";
  return role == Role::kOwner ? "owner" : "viewer";
}

inline Event viewer_event(EventKind kind, const room::Sender& viewer, RoomTime time) {
  return {
      .kind = kind, .time = to_seconds(time), .name = viewer.name, .value = role_name(viewer.role)};
}

// All that gameplay hears of the last tick, with none of the delay that display needs.
class Feed {
 public:
  // For the tick that is open.
  void note(const Event& of_viewer) { waiting_.add(of_viewer); }
  // What happened to characters is worked out only if it is wanted.
  void take_tick(const room::TickState& state, bool with_characters);

  std::span<const Event> events() const { return events_.events(); }
  std::span<const Event> viewer_events() const { return events().first(viewer_events_); }

 private:
  state::EventBuffer waiting_;
  state::EventBuffer events_;
  std::size_t viewer_events_ = 0;
  std::vector<state::TrackEvent> scratch_;
};

}  // namespace posewire::host
