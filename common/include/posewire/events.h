#pragma once

#include <posewire/types.h>

#include <cstdint>
#include <string_view>

namespace posewire {

enum class EventKind : std::uint8_t {
  kPlayed = 1,
  kStopped = 2,  // The fade-out begins.
  kEnded = 3,    // The track is over.
  kLooped = 4,
  kMarker = 5,
  kEntered = 6,  // A character came into a viewer's sight.
  kLeft = 7,     // It went out of sight, or was despawned.
  kState = 8,    // A machine entered a state.

  // These are never among events(). A viewer's `name` is its own, and its `value` is its role.
  kViewerJoined = 9,
  kViewerLeft = 10,
  kRootMotion = 11,
};

// The word for it in JSON, such as "played".
constexpr std::string_view name_of(EventKind kind) {
  switch (kind) {
    case EventKind::kPlayed: return "played";
    case EventKind::kStopped: return "stopped";
    case EventKind::kEnded: return "ended";
    case EventKind::kLooped: return "looped";
    case EventKind::kMarker: return "marker";
    case EventKind::kEntered: return "entered";
    case EventKind::kLeft: return "left";
    case EventKind::kState: return "state";
    case EventKind::kViewerJoined: return "viewer_joined";
    case EventKind::kViewerLeft: return "viewer_left";
    case EventKind::kRootMotion: return "root_motion";
  }
  return "unknown";
}

// Something that happened to a track or a character. Its text is borrowed until the next update
// or tick.
struct Event {
  EventKind kind = EventKind::kPlayed;
  double time = 0;  // Of the tick that reports it, on the room's clock.
  std::string_view character;
  std::string_view track;
  std::string_view name;   // Of a marker or a state.
  std::string_view value;  // Of a marker.
  float weight = 0;        // The track's, at that moment.
  bool stopping = false;   // The track had been stopped, and was fading out.
  Vec3 travel;             // Of root motion: in this tick, and in the character's own space.
  float turn = 0;          // With it, in radians about the vertical.
};

// A track at one moment. Its text is borrowed until the next update or tick.
struct TrackState {
  std::string_view track;
  std::string_view clip;
  double time = 0;  // Of a blend, its phase; its duration is 1.
  double duration = 0;
  double speed = 1;
  float weight = 0;
  Priority priority = Priority::kAction;
  bool looped = false;
  bool additive = false;
  bool playing = true;     // False while it fades out.
  std::string_view state;  // Of a machine: the one that it is in.
};

}  // namespace posewire
