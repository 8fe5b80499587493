// What one tick did to one character, in the form that a Changes record carries.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "common/playout/lag.h"
#include "common/protocol/track_codec.h"
#include "common/state/track_edit.h"
#include "common/state/track_events.h"

namespace posewire::wire {

// An event that a viewer could not have worked out, or that shares its tick with one.
struct ToldEvent {
  EventKind kind = EventKind::kPlayed;
  state::PlayId play = 0;
  std::uint32_t marker = 0;  // Its index in the clip. This and the next two are of markers only.
  float weight = 0;
  bool stopping = false;
};

struct CharacterChanges {
  // A whole track, or else an edit of the latest versions of some plays.
  struct Entry {
    Bytes track;
    std::vector<state::PlayId> plays;
    state::TrackEdit edit;
    std::uint64_t request = 0;
    std::string key;  // Of a whole track.
  };

  bool for_owner = false;  // No one else is told the keys of plays.
  std::vector<Entry> entries;
  std::vector<ToldEvent> events;        // All of the tick's, or none.
  std::vector<std::string> parameters;  // New names, which take the next places in the controls.

  std::optional<playout::LagChange>
      lag;  // For one viewer. It starts at the tick, which is not sent.

  bool empty() const { return entries.empty() && events.empty() && parameters.empty() && !lag; }

  // Adds a version as briefly as it can. `known` is the latest that the viewer has of that play.
  void add(const state::Track* known, const state::Track& track, RoomTime tick,
           std::uint64_t request = 0);
  void add(const state::TrackEvent& event);
  void add(std::span<const state::Parameter> named);
};

Bytes encode(const CharacterChanges& changes);
Result<CharacterChanges> decode_character_changes(ByteView bytes);

}  // namespace posewire::wire
