// Turns a frame into symbols and plain bits, for the encoder to write or the trainer to count.
#pragma once

#include <algorithm>
#include <span>

#include "common/codec/v1/syntax.h"

namespace posewire::codec {

// A Sink has put(context, symbol, bits, count) for a symbol and the plain bits after it,
// put(bits, count) for plain bits alone, and full(), which ends a part.
template <typename Sink, typename SomeModel = Model>
class FrameWriter {
 public:
  FrameWriter(const Channels& channels, const Frame& frame, const Frame& baseline, Sink sink,
              SomeModel model = {})
      : channels_(channels), frame_(frame), baseline_(baseline), sink_(sink), model_(model) {}

  Sink& sink() { return sink_; }

  // Writes the part that starts at channel `first`, and returns the channel at which it ended.
  std::size_t write(std::size_t first) {
    if (first == 0) {
      const bool cells_differ = frame_.cells != baseline_.cells;
      write_root(cells_differ);
      if (!cells_differ) return channels_.end;
    }
    return write_cells(first);
  }

 private:
  Number write_number(std::size_t context, std::int64_t number) {
    const unsigned size = size_of(number);
    const std::uint64_t sign = number < 0 ? 1 : 0;
    const std::uint64_t bits = (2 * static_cast<std::uint64_t>(std::abs(number)) + sign) &
                               ((std::uint64_t{1} << size) - 1);
    if (size < kLongNumber) [[likely]] {
      sink_.put(context, size, bits, size);
    } else {
      sink_.put(context, kLongNumber, size, 6);
      sink_.put(bits, size);
    }
    return {number, size};
  }

  // Like a number with no sign.
  void write_count(std::size_t context, std::size_t count) {
    const unsigned size = size_of(static_cast<std::int64_t>(count));
    const unsigned below = std::max(size, 1U) - 1;
    sink_.put(context, size, count & ((std::size_t{1} << below) - 1), below);
  }

  void write_settings(std::size_t opening_context) {
    const auto pack = [](const Frame& frame) {
      return (frame.teleports & 3U) << 9 | (frame.jumps & 3U) << 7 |
             static_cast<unsigned>(frame.coverage) << 5 |
             static_cast<unsigned>(frame.rotation_exponent);
    };
    if (pack(frame_) != pack(baseline_)) {
      sink_.put(opening_context, Opening::kSettings, pack(frame_), 11);
    }
  }

  void write_root(bool cells_differ) {
    const PredictedRoot predicted = model_.predict_root(baseline_, frame_);
    std::array<std::int64_t, 3> move{};
    std::array<std::int64_t, 3> turn{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      move[axis] = frame_.position[axis] - predicted.position[axis];
      turn[axis] = frame_.rotation[axis] - predicted.rotation[axis];
    }
    Opening opening{.cells = cells_differ};
    if (turn[2] != 0) opening.turn = Opening::kYaw;
    if ((turn[0] | turn[1]) != 0) opening.turn = Opening::kAny;

    std::int64_t forward = 0;
    std::int64_t sideways = 0;
    if (move[1] != 0) {
      opening.travel = Opening::kAnywhere;
    } else if ((move[0] | move[2]) != 0) {
      opening.travel = Opening::kLevel;
    }
    if (SomeModel::kUsesHeading && opening.travel == Opening::kLevel) {
      const Heading heading(predicted.rotation[2], frame_.rotation[2], frame_.rotation_exponent);
      forward = move[heading.major_axis()];
      if (std::abs(forward) <= Heading::kLongestMove) {
        const std::int64_t minor = move[heading.minor_axis()];
        sideways = minor - heading.minor_move(forward);
        if (size_of(sideways) <= size_of(minor) && size_of(sideways) < size_of(forward)) {
          opening.travel = Opening::kAhead;
        }
      }
    }

    const std::size_t opening_context =
        context::kOpening + static_cast<std::size_t>(baseline_.coverage);
    write_settings(opening_context);
    sink_.put(opening_context, opening.symbol(), 0, 0);
    const auto write = [&](context::Root what, std::int64_t number) {
      write_number(model_.root_context(what, frame_.coverage), number);
    };
    if (opening.turn == Opening::kAny) {
      write(context::kTilt, turn[0]);
      write(context::kTilt, turn[1]);
    }
    if (opening.turn != Opening::kNone) write(context::kYaw, turn[2]);
    if (opening.travel == Opening::kAhead) {
      write(context::kForward, forward);
      write(context::kSideways, sideways);
    } else if (opening.travel != Opening::kStayed) {
      write(context::kFirstAxis, move[0]);
      write(context::kSecondAxis, move[2]);
    }
    if (opening.travel == Opening::kAnywhere) write(context::kHeight, move[1]);
  }

  // How many cells from the start need no entry, because they do what the baseline expects.
  static std::size_t expected_run(std::span<const Cell> now, std::span<const Cell> before) {
    const auto expected = [](const Cell& cell, const Cell& old) {
      return cell.channel == old.channel && cell.exponent == old.exponent &&
             cell.state == old.state && (cell.state == Cell::kMoving || cell.value == old.value);
    };
    return static_cast<std::size_t>(std::ranges::mismatch(now, before, expected).in1 - now.begin());
  }

  std::size_t write_cells(std::size_t first) {
    std::span<const Cell> now = cells_from(frame_, first);
    std::span<const Cell> before = cells_from(baseline_, first);
    const auto channel_at = [&](std::span<const Cell> cells, std::size_t index) {
      return index < cells.size() ? std::size_t{cells[index].channel} : channels_.end;
    };
    const auto take = [&](std::span<const Cell>& cells, std::size_t run, std::size_t channel) {
      const Cell* cell = channel_at(cells, run) == channel ? &cells[run] : nullptr;
      cells = cells.subspan(cell == nullptr ? run : run + 1);
      return cell;
    };
    for (std::size_t cursor = first;;) {
      const std::size_t run = expected_run(now, before);
      const std::size_t entry = std::min(channel_at(now, run), channel_at(before, run));
      write_count(model_.gap_context(), entry == channels_.end ? 0 : 1 + entry - cursor);
      model_.saw_gap(entry - cursor);
      for (std::size_t index = 0; index < run; ++index) {
        if (before[index].state != Cell::kMoving) continue;
        if (sink_.full()) return before[index].channel;
        const Cell& old = before[index];
        model_.motion(old, old.exponent, [&](std::size_t value, std::size_t context, int lead) {
          return write_number(context, now[index].value[value] - old.value[value] - lead);
        });
      }
      if (entry == channels_.end || sink_.full()) return entry;
      write_entry(take(now, run, entry), take(before, run, entry));
      cursor = entry + 1;
    }
  }

  // Either cell may be null, for a channel at rest.
  void write_entry(const Cell* cell, const Cell* before) {
    const auto write_change = [&](unsigned change) {
      sink_.put(model_.change_context(before), change, 0, 0);
      model_.saw_change(change);
    };
    if (cell == nullptr || cell->state == Cell::kIdentity) {
      write_change(cell == nullptr ? kToRest : kToIdentity);
      return;
    }
    const int rise = cell->exponent - (before == nullptr ? 0 : before->exponent);
    const unsigned kind = cell->state == Cell::kMoving ? kToMoving : kToStill;
    write_change(kind + (rise > 0 ? 1 : 0) + (rise < 0 ? 2 : 0));
    if (rise != 0) {
      write_count(Model::exponent_context(before, cell->state),
                  static_cast<std::size_t>(std::abs(rise)));
    }
    const std::array<std::int32_t, 3> predicted = predict_values(before, cell->exponent);
    const auto write_value = [&](std::size_t value, std::size_t context, int lead) {
      return write_number(context, cell->value[value] - predicted[value] - lead);
    };
    if (cell->state == Cell::kMoving && before != nullptr) {
      model_.motion(*before, cell->exponent, write_value);
    } else {
      model_.entry(channels_.width(cell->channel), write_value);
    }
  }

  const Channels& channels_;
  const Frame& frame_;
  const Frame& baseline_;
  Sink sink_;
  SomeModel model_;
};

}  // namespace posewire::codec
