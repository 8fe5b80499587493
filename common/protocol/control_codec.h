// The controls of one frame, quantised, and their bits. docs/protocol.md gives the layout.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "common/base/bytes.h"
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

// Appends at most codec::kMaxPartBytes. `baseline` is empty if there is none.
void encode_controls(std::span<const Control> controls, std::span<const Control> baseline,
                     Bytes& out);

// Reads them from the start of `bytes`, and gives the rest; nothing if they are malformed.
std::optional<ByteView> decode_controls(ByteView bytes, std::span<const Control> baseline,
                                        Controls& out);

}  // namespace posewire::wire
