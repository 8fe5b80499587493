// Turns symbols and plain bits back into a frame.
#pragma once

#include <span>

#include "common/codec/v1/syntax.h"

namespace posewire::codec {

// A symbol, and unless that is kLongNumber, as many plain bits after it.
struct SizedBits {
  unsigned size;
  std::uint64_t bits;
};

// A Source has symbol(context), sized_bits(context), take(count) for plain bits, and is_sound(),
// which says at the end whether the bytes were what those calls needed.
// Whatever the bytes, the frame it fills has its numbers in range and its cells in order.
template <typename Source, typename SomeModel = Model>
class FrameReader {
 public:
  FrameReader(const Channels& channels, const Frame& baseline, Frame& out, Source source,
              SomeModel model = {})
      : channels_(channels), baseline_(baseline), out_(out), source_(source), model_(model) {}

  // Reads the part that covers the channels from `first` up to `end`.
  bool read(std::size_t first, std::size_t end) {
    out_.cells.clear();
    std::span<const Cell> before = cells_from(baseline_, first);
    if (end < channels_.end)
      before = before.first(before.size() - cells_from(baseline_, end).size());
    if (first > 0 || read_root()) {
      read_cells(before, first, end);
    } else {
      out_.cells.assign(before.begin(), before.end());
    }
    return valid_ && source_.is_sound();
  }

 private:
  Number read_number(std::size_t context) {
    auto [size, bits] = source_.sized_bits(context);
    if (size == kLongNumber) [[unlikely]] {
      size = static_cast<unsigned>(
          bounded(static_cast<std::int64_t>(source_.take(6)), kLongestNumber));
      bits = source_.take(size);
    }
    const auto magnitude = static_cast<std::int64_t>((bits | std::uint64_t{1} << size) >> 1);
    const std::int64_t sign = -static_cast<std::int64_t>(bits & 1);
    return {(magnitude ^ sign) - sign, size};
  }

  std::size_t read_count(std::size_t context) {
    const unsigned size = source_.symbol(context);
    return size == 0 ? 0 : std::size_t{1} << (size - 1) | source_.take(size - 1);
  }

  std::int64_t bounded(std::int64_t value, std::int64_t limit) {
    if (value >= -limit && value <= limit) [[likely]] {
      return value;
    }
    valid_ = false;
    return 0;
  }

  Number add_number(std::size_t context, std::int32_t& value, int lead = 0) {
    const Number number = read_number(context);
    value = static_cast<std::int32_t>(bounded(number.value + value + lead, Cell::kMaxValue));
    return number;
  }

  Opening read_opening() {
    const std::size_t context = context::kOpening + static_cast<std::size_t>(baseline_.coverage);
    unsigned symbol = source_.symbol(context);
    if (symbol == Opening::kSettings) {
      const std::uint64_t settings = source_.take(11);
      out_.teleports = static_cast<std::uint8_t>(settings >> 9);
      out_.jumps = static_cast<std::uint8_t>(settings >> 7 & 3);
      out_.coverage =
          static_cast<Coverage>(bounded(static_cast<std::int64_t>(settings >> 5 & 3), 2));
      out_.rotation_exponent = static_cast<std::int8_t>(settings & 31);
      symbol = source_.symbol(context);
    } else {
      out_.teleports = baseline_.teleports;
      out_.jumps = baseline_.jumps;
      out_.coverage = baseline_.coverage;
      out_.rotation_exponent = baseline_.rotation_exponent;
    }
    if (symbol >= Opening::kSettings) valid_ = false;
    return Opening::from_symbol(symbol);
  }

  // Returns whether cells follow.
  bool read_root() {
    const Opening opening = read_opening();
    const PredictedRoot predicted = model_.predict_root(baseline_, out_);
    const auto in = [&](context::Root what) { return model_.root_context(what, out_.coverage); };
    out_.rotation = predicted.rotation;
    if (opening.turn == Opening::kAny) {
      add_number(in(context::kTilt), out_.rotation[0]);
      add_number(in(context::kTilt), out_.rotation[1]);
    }
    if (opening.turn != Opening::kNone) add_number(in(context::kYaw), out_.rotation[2]);

    std::array<std::int64_t, 3> move{};
    if (opening.travel == Opening::kAhead) {
      const Heading heading(predicted.rotation[2], out_.rotation[2], out_.rotation_exponent);
      const std::int64_t forward =
          bounded(read_number(in(context::kForward)).value, Heading::kLongestMove);
      move[heading.major_axis()] = forward;
      move[heading.minor_axis()] =
          heading.minor_move(forward) + read_number(in(context::kSideways)).value;
    } else if (opening.travel != Opening::kStayed) {
      move[0] = read_number(in(context::kFirstAxis)).value;
      move[2] = read_number(in(context::kSecondAxis)).value;
    }
    if (opening.travel == Opening::kAnywhere) move[1] = read_number(in(context::kHeight)).value;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      out_.position[axis] = bounded(predicted.position[axis] + move[axis], Frame::kMaxPosition);
    }
    return opening.cells;
  }

  void read_cells(std::span<const Cell> before, std::size_t first, std::size_t end) {
    if (out_.coverage == Coverage::kEverything) out_.cells.reserve(channels_.usual_cells());
    auto old = before.begin();
    for (std::size_t cursor = first; valid_;) {
      const std::size_t gap = read_count(model_.gap_context());
      const std::size_t entry = gap == 0 ? channels_.end : cursor + gap - 1;
      if (gap != 0 && entry >= channels_.end) valid_ = false;
      model_.saw_gap(entry - cursor);
      for (; old != before.end() && old->channel < entry; ++old) {
        Cell& cell = out_.cells.emplace_back(*old);
        if (cell.state != Cell::kMoving) continue;
        model_.motion(*old, old->exponent, [&](std::size_t value, std::size_t context, int lead) {
          return add_number(context, cell.value[value], lead);
        });
      }
      if (entry >= end) return;
      read_entry(entry, old != before.end() && old->channel == entry ? &*old++ : nullptr);
      cursor = entry + 1;
    }
  }

  void read_entry(std::size_t channel, const Cell* before) {
    const unsigned change = source_.symbol(model_.change_context(before));
    model_.saw_change(change);
    if (change == kToRest) return;
    // Only rotations and translations can move, or be the identity.
    const bool still = change >= kToStill && change < kToMoving;
    if (change >= kChangeCount || (!still && channel >= channels_.scales)) {
      valid_ = false;
      return;
    }
    Cell& cell = out_.cells.emplace_back(Cell{.channel = static_cast<std::uint16_t>(channel)});
    if (change == kToIdentity) {
      cell.state = Cell::kIdentity;
      return;
    }
    cell.state = still ? Cell::kStill : Cell::kMoving;
    std::int64_t exponent = before == nullptr ? 0 : before->exponent;
    if (const unsigned direction = change - (still ? kToStill : kToMoving); direction != 0) {
      const auto rise =
          static_cast<std::int64_t>(read_count(Model::exponent_context(before, cell.state)));
      exponent += direction == 1 ? rise : -rise;
    }
    cell.exponent = static_cast<std::int8_t>(bounded(exponent, Cell::kMaxExponent));
    cell.value = predict_values(before, cell.exponent);
    const auto read_value = [&](std::size_t value, std::size_t context, int lead) {
      return add_number(context, cell.value[value], lead);
    };
    if (!still && before != nullptr) {
      model_.motion(*before, cell.exponent, read_value);
    } else {
      model_.entry(channels_.width(channel), read_value);
    }
  }

  const Channels& channels_;
  const Frame& baseline_;
  Frame& out_;
  Source source_;
  SomeModel model_;
  bool valid_ = true;
};

}  // namespace posewire::codec
