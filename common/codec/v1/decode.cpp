#include <algorithm>
#include <span>

#include "common/codec/bits.h"
#include "common/codec/v1/codec.h"
#include "common/codec/v1/syntax.h"

namespace posewire::codec {
namespace {

// Whatever the bytes, the frame it fills has its numbers in range and its cells in order.
class FrameReader {
 public:
  FrameReader(const Channels& channels, const Tables& tables, ByteView bytes, const Frame& baseline,
              Frame& out)
      : channels_(channels), tables_(tables), bits_(bytes), baseline_(baseline), out_(out) {}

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
    return valid_ && bits_.at_end();
  }

 private:
  struct Number {
    std::int64_t value;
    unsigned size;
  };

  unsigned read_symbol(std::size_t context) {
    const Tables::Match match = tables_.match(context, bits_.peek());
    bits_.skip(match.length);
    return match.symbol;
  }

  // `bits` has the number's from the highest place down.
  static Number to_number(std::uint64_t bits, unsigned size) {
    const std::uint64_t signed_bits = (bits >> 1 | std::uint64_t{1} << 63) >> (63 - size);
    const auto magnitude = static_cast<std::int64_t>(signed_bits >> 1);
    const std::int64_t sign = -static_cast<std::int64_t>(signed_bits & 1);
    return {(magnitude ^ sign) - sign, size};
  }

  Number read_number(std::size_t context) {
    const std::uint64_t bits = bits_.peek();
    const Tables::Match match = tables_.match(context, bits);
    if (match.symbol == kLongNumber) [[unlikely]] {
      bits_.skip(match.length);
      return read_long_number();
    }
    bits_.skip(match.length + match.symbol);
    return to_number(bits << match.length, match.symbol);
  }

  Number read_long_number() {
    const auto size =
        static_cast<unsigned>(bounded(static_cast<std::int64_t>(bits_.take(6)), kLongestNumber));
    const Number number = to_number(bits_.peek(), size);
    bits_.skip(size);
    return number;
  }

  std::size_t read_count(std::size_t context) {
    const unsigned size = read_symbol(context);
    return size == 0 ? 0 : std::size_t{1} << (size - 1) | bits_.take(size - 1);
  }

  std::int64_t bounded(std::int64_t value, std::int64_t limit) {
    if (value >= -limit && value <= limit) [[likely]] {
      return value;
    }
    valid_ = false;
    return 0;
  }

  unsigned add_number(std::size_t context, std::int32_t& value) {
    const Number number = read_number(context);
    value = static_cast<std::int32_t>(bounded(value + number.value, Cell::kMaxValue));
    return number.size;
  }

  Opening read_opening() {
    const std::size_t context = context::kOpening + static_cast<std::size_t>(baseline_.coverage);
    unsigned symbol = read_symbol(context);
    if (symbol == Opening::kSettings) {
      out_.teleports = static_cast<std::uint8_t>(bits_.take(2));
      out_.jumps = static_cast<std::uint8_t>(bits_.take(2));
      out_.coverage = static_cast<Coverage>(bounded(static_cast<std::int64_t>(bits_.take(2)), 2));
      out_.rotation_exponent = static_cast<std::int8_t>(bits_.take(5));
      symbol = read_symbol(context);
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
    const PredictedRoot predicted(baseline_, out_);
    const auto in = [&](context::Root what) { return context::root(what, out_.coverage); };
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
        model_.motion(*old, [&](std::size_t value, std::size_t context) {
          return add_number(context, cell.value[value]);
        });
      }
      if (entry >= end) return;
      read_entry(entry, old != before.end() && old->channel == entry ? &*old++ : nullptr);
      cursor = entry + 1;
    }
  }

  void read_entry(std::size_t channel, const Cell* before) {
    const unsigned change = read_symbol(model_.change_context(before));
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
    const auto read_value = [&](std::size_t value, std::size_t context) {
      return add_number(context, cell.value[value]);
    };
    if (!still && before != nullptr) {
      model_.motion(*before, read_value);
    } else {
      model_.entry(channels_.width(channel), read_value);
    }
  }

  const Channels& channels_;
  const Tables& tables_;
  BitReader bits_;
  const Frame& baseline_;
  Frame& out_;
  Model model_;
  bool valid_ = true;
};

}  // namespace

bool decode(const Lattice& lattice, const Tables& tables, ByteView bytes, const Frame* baseline,
            Frame& out) {
  if (bytes.empty()) {
    out = or_empty(baseline);
    return true;
  }
  const Channels& channels = lattice.channels();
  return bytes.size() <= kMaxPartBytes &&
         FrameReader(channels, tables, bytes, or_empty(baseline), out).read(0, channels.end);
}

bool decode_part(const Lattice& lattice, const Tables& tables, ByteView bytes,
                 const Frame* baseline, Frame& scratch, Frame& frame) {
  if (bytes.size() <= kPartHeaderBytes || bytes.size() > kMaxPartBytes) return false;
  const std::size_t first = std::size_t{bytes[0]} << 8 | bytes[1];
  const std::size_t end = std::size_t{bytes[2]} << 8 | bytes[3];
  if (first >= end || end > lattice.channels().end) return false;
  Frame& part = scratch;
  FrameReader reader(lattice.channels(), tables, bytes.subspan(kPartHeaderBytes),
                     or_empty(baseline), part);
  if (!reader.read(first, end)) return false;

  std::vector<Cell>& cells = frame.cells;
  const auto place = cells.erase(std::ranges::lower_bound(cells, first, {}, &Cell::channel),
                                 std::ranges::lower_bound(cells, end, {}, &Cell::channel));
  cells.insert(place, part.cells.begin(), part.cells.end());
  if (first == 0) {
    frame.teleports = part.teleports;
    frame.jumps = part.jumps;
    frame.coverage = part.coverage;
    frame.rotation_exponent = part.rotation_exponent;
    frame.rotation = part.rotation;
    frame.position = part.position;
  }
  return true;
}

}  // namespace posewire::codec
