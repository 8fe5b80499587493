#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace posewire::codec {

enum class Coverage : std::uint8_t { kRootOnly, kSomeJoints, kEverything };

// One channel's place on its lattice: `value` steps, each halved `exponent` times.
struct Cell {
  enum State : std::uint8_t {
    kStill,     // Expected to be the same in the next frame.
    kMoving,    // Expected to differ.
    kIdentity,  // No rotation or no translation, whatever the rest pose is. The numbers are 0.
  };
  static constexpr std::int32_t kMaxValue = 1 << 29;
  static constexpr int kMaxExponent = 60;

  std::uint16_t channel = 0;
  std::int8_t exponent = 0;
  State state = kStill;
  std::array<std::int32_t, 3> value{};
  bool operator==(const Cell&) const = default;
};

// One character at one tick, as integers. Only the Lattice that made it can say what they mean.
// Assigning to a frame, or reusing it, allocates only when it has more cells than it ever had.
struct Frame {
  static constexpr std::int64_t kMaxPosition = std::int64_t{1} << 50;

  // Counters modulo 4 that belong to the caller; quantising leaves them alone.
  std::uint8_t teleports = 0;
  std::uint8_t jumps = 0;

  Coverage coverage = Coverage::kRootOnly;
  std::int8_t rotation_exponent = 0;
  std::array<std::int32_t, 3> rotation{};  // Of the root.
  std::array<std::int64_t, 3> position{};
  std::vector<Cell> cells;  // By rising channel. A channel at rest has none.
  bool operator==(const Frame&) const = default;
};

// How the channels of a rig are numbered: where each kind starts. Rotations start at 0.
struct Channels {
  static constexpr std::size_t kFlagsPerValue = 24;
  static constexpr std::size_t kFlagsPerCell = 3 * kFlagsPerValue;

  Channels(std::size_t joint_count, std::size_t property_count)
      : translations(joint_count),
        scales(2 * joint_count),
        flags(3 * joint_count),
        properties(flags + (joint_count + kFlagsPerCell - 1) / kFlagsPerCell),
        end(properties + property_count) {}

  // How many of a cell's three values the channel uses.
  std::size_t width(std::size_t channel) const { return channel < properties ? 3 : 1; }

  // Room for a frame in which every joint turns and a few slide, so that a frame that is reused
  // does not grow each time another joint sets off.
  std::size_t usual_cells() const { return translations + 4; }

  std::size_t translations;
  std::size_t scales;
  std::size_t flags;  // A bit for each joint that a frame of some joints carries.
  std::size_t properties;
  std::size_t end;
};

}  // namespace posewire::codec
