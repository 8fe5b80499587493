// The controls of one frame, quantised, and their bits. docs/protocol.md gives the layout.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <array>
#include "common/base/bytes.h"
#include "common/codec/pose_codec.h"
#include "common/state/controls.h"

namespace posewire::wire {

// So many tracks of a character may be streamed at once, which keeps its controls within one part.
inline constexpr std::size_t kMostStreamedTracks = 32;

// A whole number of steps, each a power of two, so that every platform gets the same value.
struct Control {
  state::ControlId id = 0;
  std::int8_t exponent = 0;
  std::int32_t steps = 0;

  // With the largest step that is not over `step`, as far as the format's range allows.
  static Control quantise(state::ControlId id, double value, double step);

  double value() const { return std::ldexp(steps, exponent); }

  bool operator==(const Control&) const = default;
};

using Controls = std::vector<Control>;  // By id.

const Control* find_control(std::span<const Control> controls, state::ControlId id);

// Those of a frame's codec::Baselines. Each is empty if there is no such frame.
using ControlBaselines = std::array<std::span<const Control>, codec::Baselines::kMost>;

// Appends at most codec::kMaxPartBytes.
void encode_controls(std::span<const Control> controls, const ControlBaselines& baselines,
                     Bytes& out);
// Reads them from the start of `bytes`, and gives the rest; nothing if they are malformed.
std::optional<ByteView> decode_controls(ByteView bytes, const ControlBaselines& baselines,
                                        Controls& out);

}  // namespace posewire::wire
