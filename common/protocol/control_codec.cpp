#include "common/protocol/control_codec.h"

#include <algorithm>
#include <array>
#include <bit>

#include "common/base/limits.h"
#include "common/codec/bits.h"
#include "common/codec/pose_codec.h"
#include "common/codec/trend.h"
#include "common/protocol/rigging_controls.h"

namespace posewire::wire {
namespace {

using state::ControlKind;
using state::kind_of;

constexpr int kExponentBits = 6;
constexpr int kLeastExponent = -32;
constexpr int kGreatestExponent = kLeastExponent + (1 << kExponentBits) - 1;
constexpr int kStepBits = 23;  // Besides the sign: as fine as a float.
constexpr int kMostSteps = 1 << kStepBits;
constexpr int kLeastPhaseExponent = -24;
constexpr unsigned kOrderBits = 5;
constexpr unsigned kAsPredicted = (1 << kOrderBits) - 1;
constexpr std::size_t kMostControls =
    limits::kParameters + 2 * kMostStreamedTracks + 1 + kMountControls;

bool is_phase(const Control& control) {
  return kind_of(control.id) == ControlKind::kPhase;
}

// A phase's steps wrap round at this many.
std::int64_t modulus_of(const Control& phase) {
  return std::int64_t{1} << (state::kCycleBits - phase.exponent);
}

// What an earlier frame says of it, in its own steps.
std::optional<std::int64_t> steps_in(std::span<const Control> frame, const Control& control) {
  const Control* known = find_control(frame, control.id);
  if (known == nullptr) return std::nullopt;
  if (known->exponent == control.exponent) return known->steps;
  const double steps = std::ldexp(known->steps, known->exponent - control.exponent);
  return is_phase(control) || std::abs(steps) <= kMostSteps ? std::llround(steps) : 0;
}

// A phase goes the short way round.
std::int64_t shortest(const Control& control, std::int64_t change) {
  if (!is_phase(control)) return change;
  const std::int64_t modulus = modulus_of(control);
  return ((change + modulus / 2) & (modulus - 1)) - modulus / 2;
}

std::int64_t predict(const Control& control, const ControlBaselines& baselines) {
  const std::optional<std::int64_t> last = steps_in(baselines[0], control);
  if (!last) return 0;
  codec::Trend trend;
  std::int64_t newer = *last;
  for (std::size_t step = 0; step < trend.changes.size(); ++step) {
    const std::optional<std::int64_t> older = steps_in(baselines[step + 1], control);
    if (!older) break;
    std::ranges::fill(std::span(trend.changes).subspan(step), shortest(control, newer - *older));
    newer = *older;
  }
  const std::int64_t guess = *last + trend.guesses()[codec::Trend::best_of(trend.last_misses())];
  return is_phase(control) ? guess : std::clamp<std::int64_t>(guess, -kMostSteps, kMostSteps);
}

// 1, -1, 2, -2 ... count from 0. No change has a bit of its own.
std::uint64_t fold_change(std::int64_t change) {
  return static_cast<std::uint64_t>(change > 0 ? 2 * change - 2 : -2 * change - 1);
}

std::int64_t unfold_change(std::uint64_t folded) {
  const auto size = static_cast<std::int64_t>(folded / 2 + 1);
  return folded % 2 == 0 ? size : -size;
}

// Exp-Golomb codes.
unsigned golomb_bits(std::uint64_t number, unsigned order) {
  return 2 * static_cast<unsigned>(std::bit_width((number >> order) + 1)) - 1 + order;
}

void put_golomb(codec::BitWriter& out, std::uint64_t number, unsigned order) {
  const std::uint64_t biased = number + (std::uint64_t{1} << order);
  const auto width = static_cast<unsigned>(std::bit_width(biased));
  out.put(0, width - 1 - order);
  out.put(biased, width);
}

std::optional<std::uint64_t> take_golomb(codec::BitReader& in, unsigned order) {
  const auto zeros = static_cast<unsigned>(std::countl_zero(in.peek()));
  if (zeros + order > 32) return std::nullopt;
  in.skip(zeros);
  return in.take(zeros + order + 1) - (std::uint64_t{1} << order);
}

// The best order is near the size of the average number, so only those are tried.
unsigned best_order(std::span<const std::uint64_t> numbers) {
  std::size_t widths = 0;
  for (const std::uint64_t number : numbers) widths += std::bit_width(number);
  const auto mean = static_cast<unsigned>(widths / numbers.size());
  const auto cost = [&](unsigned order) {
    unsigned bits = 0;
    for (const std::uint64_t number : numbers) bits += golomb_bits(number, order);
    return bits;
  };
  unsigned order = std::min(mean, kAsPredicted - 1);
  while (order > 0 && cost(order - 1) < cost(order)) --order;
  while (order < kAsPredicted - 1 && cost(order + 1) < cost(order)) ++order;
  return order;
}

void put_layout(codec::BitWriter& out, std::span<const Control> controls) {
  put_golomb(out, controls.size() - 1, 2);
  Control last{};
  unsigned next_id = 0;
  for (const Control& control : controls) {
    put_golomb(out, control.id - next_id, 0);
    out.put(control.exponent != last.exponent ? 1 : 0, 1);
    if (control.exponent != last.exponent)
      out.put(static_cast<std::uint64_t>(control.exponent - kLeastExponent), kExponentBits);
    last = control;
    next_id = control.id + 1U;
  }
}

bool take_layout(codec::BitReader& in, Controls& out) {
  const std::optional<std::uint64_t> more = take_golomb(in, 2);
  if (!more || *more >= kMostControls) return false;
  out.resize(*more + 1);
  std::uint64_t next_id = 0;
  std::int8_t exponent = 0;
  for (Control& control : out) {
    const std::optional<std::uint64_t> gap = take_golomb(in, 0);
    if (!gap || next_id + *gap >= state::kControlIds) return false;
    if (in.take(1) != 0)
      exponent =
          static_cast<std::int8_t>(static_cast<int>(in.take(kExponentBits)) + kLeastExponent);
    control = {static_cast<state::ControlId>(next_id + *gap), exponent};
    if (is_phase(control) && (exponent < kLeastPhaseExponent || exponent > 0)) return false;
    next_id = control.id + 1U;
  }
  return true;
}

}  // namespace

Control Control::quantise(state::ControlId id, double value, double step) {
  const bool phase = kind_of(id) == ControlKind::kPhase;
  const int least = phase        ? kLeastPhaseExponent
                    : value == 0 ? kLeastExponent
                                 : std::max(kLeastExponent, std::ilogb(value) + 1 - kStepBits);
  const int exponent = std::clamp(std::ilogb(step), least, phase ? 0 : kGreatestExponent);
  Control control{id, static_cast<std::int8_t>(exponent)};
  const std::int64_t steps = std::llround(std::ldexp(value, -exponent));
  control.steps = static_cast<std::int32_t>(phase ? steps & (modulus_of(control) - 1) : steps);
  return control;
}

const Control* find_control(std::span<const Control> controls, state::ControlId id) {
  const auto found = std::ranges::lower_bound(controls, id, {}, &Control::id);
  return found != controls.end() && found->id == id ? &*found : nullptr;
}

void encode_controls(std::span<const Control> controls, const ControlBaselines& baselines,
                     Bytes& out) {
  // Tracks that follow one another move their phases alike, so such a change takes one bit.
  std::array<std::int64_t, kMostControls> changes;
  std::array<std::uint64_t, kMostControls> numbers;
  std::size_t count = 0;
  const auto may_repeat = [&](std::size_t index) {
    return index > 0 && is_phase(controls[index - 1]);
  };
  const auto repeats = [&](std::size_t index) {
    return may_repeat(index) && changes[index] == changes[index - 1];
  };
  for (std::size_t index = 0; index < controls.size(); ++index) {
    changes[index] =
        shortest(controls[index], controls[index].steps - predict(controls[index], baselines));
    if (changes[index] != 0 && !repeats(index)) numbers[count++] = fold_change(changes[index]);
  }

  std::array<std::uint8_t, 2 * codec::kMaxPartBytes> buffer;
  codec::BitWriter bits(buffer.data());
  const bool same_layout = std::ranges::equal(
      controls, baselines[0],
      [](const Control& a, const Control& b) { return a.id == b.id && a.exponent == b.exponent; });
  bits.put(same_layout ? 0 : 1, 1);
  if (!same_layout) put_layout(bits, controls);
  const unsigned order = count > 0 ? best_order(std::span(numbers).first(count)) : kAsPredicted;
  bits.put(order, kOrderBits);
  for (std::size_t index = 0; count > 0 && index < controls.size(); ++index) {
    if (may_repeat(index)) bits.put(repeats(index) ? 1 : 0, 1);
    if (repeats(index)) continue;
    bits.put(changes[index] != 0 ? 1 : 0, 1);
    if (changes[index] != 0) put_golomb(bits, fold_change(changes[index]), order);
  }
  out.insert(out.end(), buffer.begin(), buffer.begin() + static_cast<std::ptrdiff_t>(bits.size()));
}

std::optional<ByteView> decode_controls(ByteView bytes, const ControlBaselines& baselines,
                                        Controls& out) {
  codec::BitReader bits(bytes);
  if (bits.take(1) == 0) {
    out.assign(baselines[0].begin(), baselines[0].end());
  } else if (!take_layout(bits, out)) {
    return std::nullopt;
  }

  const auto order = static_cast<unsigned>(bits.take(kOrderBits));
  std::int64_t change = 0;
  for (std::size_t index = 0; index < out.size(); ++index) {
    const bool is_given =
        order != kAsPredicted && !(index > 0 && is_phase(out[index - 1]) && bits.take(1) != 0);
    if (is_given) change = 0;
    if (is_given && bits.take(1) != 0) {
      const std::optional<std::uint64_t> folded = take_golomb(bits, order);
      if (!folded) return std::nullopt;
      change = unfold_change(*folded);
    }
    Control& control = out[index];
    std::int64_t steps = predict(control, baselines) + change;
    if (is_phase(control)) {
      steps &= modulus_of(control) - 1;
    } else if (std::abs(steps) > kMostSteps) {
      return std::nullopt;
    }
    control.steps = static_cast<std::int32_t>(steps);
  }
  if (bits.bytes_read() > bytes.size()) return std::nullopt;
  return bytes.subspan(bits.bytes_read());
}

}  // namespace posewire::wire
