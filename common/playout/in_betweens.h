// Keys between two ticks, for the few channels that the cubic would take too far from the truth: at
// a step, a sharp turn or a spin. A channel that has any leaves the cubic for that stretch, and
// goes in straight lines from the pose at one tick, through its keys, to the pose at the next.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "common/anim/data/rig.h"

namespace posewire::playout {

// From one tick to the next. Between neighbouring slots a channel does not slide, but steps.
inline constexpr int kSlots = 256;

struct InBetween {
  // What `steps` are counted from: where the straight line between the ticks is, or either end.
  enum Base : std::uint8_t { kLine, kFrom, kTo };
  static constexpr std::size_t kMost = 96;  // For one character and stretch.
  static constexpr int kMaxExponent = 60;

  std::uint16_t channel = 0;
  std::uint8_t slot = 1;  // Never 0.
  Base base = kLine;
  std::int8_t exponent = 0;  // A step is 2 to the power of minus this.
  std::array<std::int32_t, 3> steps{};
  bool operator==(const InBetween&) const = default;
};

using InBetweens = std::vector<InBetween>;  // By channel, and then by slot.

// A rig's rotations are numbered first, and then its translations, its scales and its properties.
struct Channel {
  enum Kind : std::uint8_t { kRotation, kTranslation, kScale, kProperty };

  static std::size_t count(const anim::Rig& rig) {
    return 3 * rig.joints().size() + rig.properties().size();
  }
  static Channel numbered(std::size_t number, const anim::Rig& rig);
  std::uint16_t number(const anim::Rig& rig) const {
    return static_cast<std::uint16_t>(kind * rig.joints().size() + index);
  }
  std::size_t width() const { return kind == kProperty ? 1 : 3; }

  Kind kind = kRotation;
  std::size_t index = 0;  // Of its joint or property.
};

// The poses at two ticks running.
struct Ends {
  const anim::Rig& rig;
  const anim::Pose& from;
  const anim::Pose& to;
};

// The key that takes a channel to where `pose` has it, in steps no longer than `step`. For a
// rotation that is a quarter of an angle.
InBetween make_in_between(const Ends& ends, Channel channel, int slot, const anim::Pose& pose,
                          float step);

// Overwrites the channels that have keys. `slot` need not be whole.
void apply_in_betweens(const Ends& ends, std::span<const InBetween> keys, float slot,
                       anim::Pose& out);

}  // namespace posewire::playout
