// A character's *controls* are the numbers that a game may change in every tick: its parameters,
// its time scale, its constraints and attachment, and the weights and phases of tracks that are
// adjusted often. They reach a viewer like the root does, in frames that may be lost or be sent
// rarely, and are interpolated there.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "common/state/track.h"

namespace posewire::state {

enum class ControlKind : std::uint8_t {
  kParameter,
  kWeight,
  kPhase,
  kTimeScale,
  kConstraint,
  kMount
};

// Its kind, above the low byte of a parameter's index or of a play's id.
using ControlId = std::uint16_t;
inline constexpr ControlId kControlIds = 6 << 8;

constexpr ControlId control_id(ControlKind kind, std::uint64_t number = 0) {
  return static_cast<ControlId>(static_cast<std::uint64_t>(kind) << 8 | (number & 0xFF));
}

constexpr ControlKind kind_of(ControlId id) {
  return static_cast<ControlKind>(id >> 8);
}

// A phase counts whole cycles too, modulo 2 to this power, so that a viewer can tell how far it
// went between two frames.
inline constexpr int kCycleBits = 6;

struct ControlKey {
  RoomTime time;
  double value = 0;
};

// One control in the frames around a time. A frame that lacks it gives no key.
struct ControlKeys {
  std::optional<ControlKey> before;
  std::optional<ControlKey> from;
  std::optional<ControlKey> to;
  bool at_rest = false;  // It is known to stay at `from`.
  bool steps = false;    // `to` is the next tick, and the pose is cut there.
};

// A viewer's frames, as a timeline reads them.
class ControlSource {
 public:
  virtual ~ControlSource() = default;

  virtual ControlKeys keys_around(ControlId id, RoomTime time) const = 0;
  virtual std::optional<std::size_t> parameter_index(std::string_view name) const = 0;
};

// Where a playhead is, and how fast it goes.
struct Motion {
  double time = 0;
  double speed = 0;
};

float read_parameter(const ControlSource& source, std::string_view name, RoomTime time);
float read_time_scale(const ControlSource& source, RoomTime time);

// These take the version of a play that is in force, and the one after it if that is known. Each is
// exact at its `since`, so they serve as keys where the frames between them have none.
float read_weight(const ControlSource& source, const Track& track, const Track* next,
                  RoomTime time);
Motion read_motion(const ControlSource& source, const Track& track, const Track* next,
                   RoomTime time);

}  // namespace posewire::state
