// What the writer and the reader of the bitstream must agree on: symbols, contexts and predictions.
// All of it is integer arithmetic.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "common/codec/v1/frame.h"
#include "common/codec/v1/tables.h"

namespace posewire::codec {

// A number is a symbol for its size in bits, the bits below its highest, and its sign.
// The last symbol is followed by the size in six bits.
inline constexpr unsigned kLongNumber = Tables::kSymbols - 1;
inline constexpr unsigned kLongestNumber = 56;

inline unsigned size_of(std::int64_t number) {
  // Doubling and adding one spares the test for zero.
  const auto magnitude = static_cast<std::uint64_t>(std::abs(number));
  return 63 - static_cast<unsigned>(std::countl_zero(2 * magnitude + 1));
}

struct Number {
  std::int64_t value;
  unsigned size;
};

// The first symbol says what differs from the baseline.
struct Opening {
  enum Travel : std::uint8_t { kStayed, kLevel, kAhead, kAnywhere };
  enum Turn : std::uint8_t { kNone, kYaw, kAny };
  static constexpr unsigned kSettings = 24;  // Settings follow, and then the opening proper.

  static Opening from_symbol(unsigned symbol) {
    return {static_cast<Travel>(symbol % 4), static_cast<Turn>(symbol / 4 % 3), symbol >= 12};
  }
  unsigned symbol() const { return travel + 4U * turn + (cells ? 12U : 0U); }

  Travel travel = kStayed;
  Turn turn = kNone;
  bool cells = false;
};

// What an entry does to its channel. From kStill on, 1 is added where the exponent rises, and 2
// where it falls.
enum Change : std::uint8_t { kToRest, kToIdentity, kToStill, kToMoving = 5, kChangeCount = 8 };

// A part of a split frame starts with its first channel and its end, each in two bytes.
inline constexpr std::size_t kPartHeaderBytes = 4;

namespace context {

inline constexpr std::size_t kEntrySizes = 16;
inline constexpr std::size_t kMotionSizes = 22;

inline constexpr std::size_t kOpening = 0;             // By the baseline's coverage.
inline constexpr std::size_t kRoot = kOpening + 3;     // By Root, alone and with joints.
inline constexpr std::size_t kGap = kRoot + 2 * 7;     // First, after a gap, after a neighbour.
inline constexpr std::size_t kChange = kGap + 3;       // By Before, and by the last change.
inline constexpr std::size_t kExponent = kChange + 9;  // By Before, and by whether it now moves.
inline constexpr std::size_t kEntry = kExponent + 6;   // By the expected size.
inline constexpr std::size_t kMotion = kEntry + kEntrySizes;  // By value and expected size.
inline constexpr std::size_t kCount = kMotion + 3 * kMotionSizes;

enum Root : std::uint8_t { kTilt, kYaw, kFirstAxis, kSecondAxis, kForward, kSideways, kHeight };

inline std::size_t root(Root what, Coverage coverage) {
  return kRoot + 2 * std::size_t{what} + (coverage == Coverage::kRootOnly ? 0 : 1);
}

// 0 for a channel that the baseline has at rest or at the identity, 1 for still, 2 for moving.
inline std::size_t before(const Cell* cell) {
  return cell == nullptr || cell->state == Cell::kIdentity ? 0 : 1 + std::size_t{cell->state};
}

}  // namespace context

// A value of one lattice as a value of another that is halved `times` more often.
inline std::int64_t rescaled(std::int64_t value, int times, std::int64_t limit) {
  if (times <= 0) return times < -60 ? 0 : (value + (std::int64_t{1} << -times >> 1)) >> -times;
  if (std::abs(value) > limit >> std::min(times, 60)) return value < 0 ? -limit : limit;
  return value << std::min(times, 60);
}

// What a cell's values are coded against. `before` may be null.
inline std::array<std::int32_t, 3> predict_values(const Cell* before, int exponent) {
  std::array<std::int32_t, 3> values{};
  for (std::size_t index = 0; before != nullptr && index < 3; ++index) {
    values[index] = static_cast<std::int32_t>(
        rescaled(before->value[index], exponent - before->exponent, Cell::kMaxValue));
  }
  return values;
}

// The baseline's root on the lattices of a frame whose settings are known.
struct PredictedRoot {
  PredictedRoot(const Frame& baseline, const Frame& frame)
      : position(baseline.position), rotation(baseline.rotation) {
    if (baseline.rotation_exponent != frame.rotation_exponent) {
      const Cell before{.exponent = baseline.rotation_exponent, .value = baseline.rotation};
      rotation = predict_values(&before, frame.rotation_exponent);
    }
    const auto halvings = [](const Frame& f) { return f.coverage == Coverage::kRootOnly ? 0 : 2; };
    if (const int times = halvings(frame) - halvings(baseline); times != 0) {
      for (std::int64_t& axis : position) axis = rescaled(axis, times, Frame::kMaxPosition);
    }
  }

  std::array<std::int64_t, 3> position;
  std::array<std::int32_t, 3> rotation;
};

// Chooses contexts within one part, from what came before.
class Model {
 public:
  static constexpr bool kUsesHeading = true;

  static PredictedRoot predict_root(const Frame& baseline, const Frame& frame) {
    return {baseline, frame};
  }
  static std::size_t root_context(context::Root what, Coverage coverage) {
    return context::root(what, coverage);
  }

  std::size_t gap_context() const { return context::kGap + last_gap_; }
  void saw_gap(std::size_t gap) { last_gap_ = gap == 0 ? 2 : 1; }

  std::size_t change_context(const Cell* before) const {
    return context::kChange + 3 * context::before(before) + last_change_;
  }
  void saw_change(unsigned change) {
    last_change_ = (change >= kToStill ? 1 : 0) + (change >= kToMoving ? 1 : 0);
  }

  static std::size_t exponent_context(const Cell* before, Cell::State state) {
    return context::kExponent + 2 * context::before(before) + state;
  }

  // Calls `code(index, context, lead)` for each value of an entry, where the value is expected to
  // lead its baseline by `lead`. That returns the Number by which it differs from there.
  template <typename Code>
  void entry(std::size_t width, Code code) {
    for (std::size_t index = 0; index < width; ++index) {
      const std::size_t expected = std::min<std::size_t>(entry_mean_ / 4, context::kEntrySizes - 1);
      entry_mean_ = entry_mean_ / 2 + 2 * code(index, context::kEntry + expected, 0).size;
    }
  }

  // The same for a moving cell that the baseline has too.
  template <typename Code>
  void motion(const Cell& before, int /*exponent*/, Code code) {
    const auto in = [](std::size_t index, unsigned sixteenths) {
      return context::kMotion + index * context::kMotionSizes +
             std::min<std::size_t>(sixteenths / 8, context::kMotionSizes - 1);
    };
    // A value that is near rest tends to stay so: it is often the idle axis of a hinge.
    const unsigned x = size_of(before.value[0]);
    const unsigned z = size_of(before.value[1]);
    const unsigned y = size_of(before.value[2]);
    const unsigned first = code(0, in(0, 4 * last_first_ + mean_ / 2 + 5 * x + z), 0).size;
    const unsigned second = code(1, in(1, 5 * first + 5 * mean_ / 16 + 5 * z), 0).size;
    const unsigned third = code(2, in(2, first + 5 * second + mean_ / 8 + 6 * y), 0).size;
    last_first_ = first;
    mean_ = 13 * mean_ / 16 + first + second + third;
  }

 private:
  std::size_t last_gap_ = 0;
  std::size_t last_change_ = 0;
  unsigned entry_mean_ = 16;  // In quarters of a bit.
  unsigned last_first_ = 3;
  unsigned mean_ = 48;  // In sixteenths of a bit.
};

// Characters mostly walk along their Z axis, so one coordinate of a move tells the other.
class Heading {
 public:
  static constexpr std::int64_t kLongestMove = std::int64_t{1} << 30;

  // Midway between two yaws of the root.
  Heading(std::int64_t from, std::int64_t to, int exponent) {
    constexpr std::int64_t kOne = 1 << 12;
    const std::int64_t tangent = std::clamp(rescaled(from + to, 11 - exponent, kOne), -kOne, kOne);
    const std::int64_t half_cosine = kOne * kOne - tangent * tangent;
    const std::int64_t half_sine = 2 * kOne * tangent;
    const std::int64_t x = (2 * half_sine * half_cosine) >> 28;
    const std::int64_t z = (half_cosine * half_cosine - half_sine * half_sine) >> 28;
    major_axis_ = std::abs(x) > std::abs(z) ? 0 : 2;
    major_ = major_axis_ == 0 ? x : z;
    minor_ = major_axis_ == 0 ? z : x;
  }

  std::size_t major_axis() const { return major_axis_; }
  std::size_t minor_axis() const { return 2 - major_axis_; }
  // `major_move` is at most kLongestMove either way.
  std::int64_t minor_move(std::int64_t major_move) const { return major_move * minor_ / major_; }

 private:
  std::size_t major_axis_;
  std::int64_t major_;
  std::int64_t minor_;
};

inline const Frame& or_empty(const Frame* baseline) {
  static const Frame empty;
  return baseline != nullptr ? *baseline : empty;
}

// The cells of a frame from a channel on.
inline std::span<const Cell> cells_from(const Frame& frame, std::size_t channel) {
  if (channel == 0) return frame.cells;
  return {std::ranges::lower_bound(frame.cells, channel, {}, &Cell::channel), frame.cells.end()};
}

}  // namespace posewire::codec
