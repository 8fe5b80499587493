// What a room says when it is asked.
#pragma once

#include <posewire/events.h>
#include <posewire/result.h>
#include <posewire/types.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace posewire {

// A moment in the room's history, and whose version of it.
struct Rewind {
  std::optional<double> time;      // Clamped to the history; the last tick by default.
  std::string_view viewer;         // As this viewer drew it; the truth by default.
  std::optional<double> drawn_at;  // In place of `time`: what that viewer's Client::time() read.
  bool clips_only = false;         // Without constraints, `pose` commands, a live pose or physics.
};

// One character at one moment.
struct Snapshot {
  struct Joint {
    std::string_view name;
    int parent = -1;  // The index of an earlier joint, or -1.
    Transform local;  // Relative to its parent, or a top joint to the root.
    WorldTransform world;
  };
  struct Property {
    std::string_view target;
    std::string_view name;
    float value = 0;
  };

  double time = 0;  // After clamping.
  WorldTransform root;
  std::vector<Joint> joints;
  std::vector<Property> properties;
  std::vector<TrackState> tracks;  // In play order.

  // Null if there is none.
  const Joint* find_joint(std::string_view name) const {
    for (const Joint& joint : joints) {
      if (joint.name == name) return &joint;
    }
    return nullptr;
  }
};

// A clip, a blend or a machine.
struct ClipListing {
  std::string_view name;
  double duration = 0;
  bool looped = false;
};

// Numbers a client's queries from 1, and never repeats.
using QueryId = std::uint64_t;

struct Answer {
  QueryId query = 0;
  std::optional<Error> refusal;
  std::vector<ClipListing> clips;
  Snapshot snapshot;
};

}  // namespace posewire
