// How a frame in a chain is predicted from the frames before it. All of it is integer arithmetic.
//
// Two things are predicted for each value: where it will be, and how far off that is likely to be,
// which picks its context. The second matters more. It comes from how lively the value has been,
// times how much the joints before it in this frame have surprised, since a new clip or a footfall
// jolts a whole limb at once.
#pragma once

#include <algorithm>
#include <bit>

#include <utility>
#include "common/codec/pose_codec.h"
#include "common/codec/trend.h"
#include "common/codec/v1/quad.h"
#include "common/codec/v1/syntax.h"

namespace posewire::codec {

// Its contexts are numbered as codec 1's, but those of the root and of motion are chosen otherwise.
class ChainModel : public Model {
 public:
  static constexpr std::size_t kMotionContexts = 28;
  static constexpr std::size_t kContexts = context::kMotion + kMotionContexts;
  static constexpr bool kUsesHeading = false;  // The last move says more.

  // There must be two baselines or more.
  explicit ChainModel(const Baselines& baselines)
      : baselines_(baselines), depth_(baselines.size()) {
    for (std::size_t age = 1; age < depth_; ++age) older_[age - 1] = baselines.frames[age]->cells;
  }

  PredictedRoot predict_root(const Frame& baseline, const Frame& frame) {
    PredictedRoot root(baseline, frame);
    std::array<Trend, 3> travel;
    std::array<Trend, 3> turn;
    PredictedRoot newer = root;
    for (std::size_t step = 0; step + 1 < Baselines::kMost; ++step) {
      const bool is_known = step + 1 < depth_;
      const PredictedRoot older =
          is_known ? PredictedRoot(*baselines_.frames[step + 1], frame) : newer;
      for (std::size_t axis = 0; axis < 3; ++axis) {
        travel[axis].changes[step] =
            is_known ? newer.position[axis] - older.position[axis] : travel[axis].changes[step - 1];
        turn[axis].changes[step] =
            is_known ? newer.rotation[axis] - older.rotation[axis] : turn[axis].changes[step - 1];
      }
      newer = older;
    }
    travel_size_ = extrapolate(travel, root.position, Frame::kMaxPosition);
    turn_size_ = extrapolate(turn, root.rotation, Cell::kMaxValue);
    return root;
  }

  std::size_t root_context(context::Root what, Coverage /*coverage*/) const {
    return context::kRoot + (what <= context::kYaw ? turn_size_ : kRootSizes + travel_size_);
  }

  // Cells must come by rising channel.
  template <typename Code>
  void motion(const Cell& before, int exponent, Code code) {
    const auto [last, second, third] = changes_of(before, exponent);
    const Lanes bend = last - second;
    const Lanes earlier_bend = second - third;
    const Filter& filter =
        filter_for(sum(size(last) + size(second)), sum(size(bend - earlier_bend)));
    const Lanes lead = (truncated(to_quad(last) * filter[0] + to_quad(second) * filter[1] +
                                  to_quad(third) * filter[2]) +
                        8) >>
                       4;
    const Lanes activity = 2 + size(last) + 2 * (size(last) + size(bend) + size(earlier_bend));
    const Lanes contexts =
        half_octaves(times(activity, static_cast<float>(surprise_ + kLeastSurprise)) >> 6);

    const auto code_axis = [&](std::size_t axis) {
      const Number miss = code(
          axis, context::kMotion + static_cast<std::size_t>(contexts[axis + 1]), lead[axis + 1]);
      return static_cast<std::uint64_t>(std::abs(miss.value));
    };
    // Not a loop, which would take the lanes through memory.
    std::uint64_t missed = code_axis(0);
    missed += code_axis(1);
    missed += code_axis(2);
    const auto expected = static_cast<unsigned>(sum(activity));
    const auto ratio =
        static_cast<unsigned>(std::min<std::uint64_t>(missed, 1 << 20)) * 512 / (expected + 10);
    surprise_ += (static_cast<int>(std::min(ratio, kMostSurprise)) - surprise_) * 3 >> 3;
  }

 private:
  // A cell in one register. The first lane is its heading, and is ignored.
  using Lanes = QuadMask;
  using Filter = std::array<float, 3>;

  static constexpr std::size_t kRootSizes = 7;
  // These, and the weights above, gave the fewest bytes on the training takes. The optimum is flat.
  static constexpr int kLeastSurprise = 30;
  static constexpr unsigned kMostSurprise = 900;
  static constexpr int kLargestChange = 1 << 10;  // It keeps every product within 24 bits.

  static int sum(Lanes lanes) { return lanes[1] + lanes[2] + lanes[3]; }
  static Lanes size(Lanes lanes) { return (lanes ^ lanes >> 31) - (lanes >> 31); }
  static Lanes at_most(Lanes lanes, int most) { return where(lanes > most, Lanes{} + most, lanes); }
  static Lanes at_least(Lanes lanes, int least) {
    return where(lanes < least, Lanes{} + least, lanes);
  }
  // Floats hold such products exactly, and not every processor can multiply integer lanes.
  static Lanes times(Lanes lanes, float factor) { return truncated(to_quad(lanes) * factor); }

  // Returns the size that the miss is likely to have.
  template <typename Value>
  static std::size_t extrapolate(const std::array<Trend, 3>& trends, std::array<Value, 3>& values,
                                 std::int64_t limit) {
    Trend::ByOrder misses{};
    for (const Trend& trend : trends)
      std::ranges::transform(misses, trend.last_misses(), misses.begin(), std::plus());
    const std::size_t order = Trend::best_of(misses);
    for (std::size_t axis = 0; axis < 3; ++axis)
      values[axis] = static_cast<Value>(
          std::clamp(values[axis] + trends[axis].guesses()[order], -limit, limit));
    return std::min<std::size_t>(size_of(misses[order] / 2), kRootSizes - 1);
  }

  // Sixteenths of the last three changes, fitted to the training takes. A slow joint's changes are
  // mostly rounding noise, which a filter should ignore; a fast and smooth one can be extrapolated.
  static const Filter& filter_for(int speed, int jerk) {
    static constexpr std::array<std::array<Filter, 3>, 4> kFilters{{
        {{{1, -1, -1}, {3, 3, 0}, {6, 1, 2}}},
        {{{3, 1, 0}, {9, 3, -2}, {14, 1, -2}}},
        {{{4, -1, -2}, {14, -3, -1}, {20, -3, -3}}},
        {{{13, 0, 0}, {17, -5, 0}, {23, -10, 1}}},
    }};
    const auto count = [](auto... holds) { return (static_cast<std::size_t>(holds) + ...); };
    return kFilters[count(speed >= 8, speed >= 24, speed >= 96)]
                   [count(jerk <= speed, 3 * jerk <= speed)];
  }

  // Twice the logarithm of a positive number, which is its float's exponent and next bit.
  static Lanes half_octaves(Lanes numbers) {
    const Lanes logarithms = (std::bit_cast<Lanes>(to_quad(numbers + 1)) >> 22) - 2 * 127;
    constexpr int kLast = kMotionContexts - 1;
    return at_most(logarithms, kLast);
  }

  static Lanes values_on(const Cell& cell, int exponent) {
    if (cell.exponent == exponent) [[likely]] {
      return std::bit_cast<Lanes>(cell) & Lanes{0, -1, -1, -1};
    }
    const auto [x, z, y] = predict_values(&cell, exponent);
    return Lanes{0, x, z, y};
  }

  Lanes older_values(std::size_t step, std::uint16_t channel, int exponent) {
    std::span<const Cell>& cells = older_[step];
    for (; !cells.empty() && cells.front().channel <= channel; cells = cells.subspan(1)) {
      if (cells.front().channel < channel) continue;
      return values_on(std::exchange(cells, cells.subspan(1)).front(), exponent);
    }
    return Lanes{};
  }

  // The newest first. Where the chain is too short to tell, a change is taken to be like the next.
  std::array<Lanes, 3> changes_of(const Cell& before, int exponent) {
    Lanes newer = values_on(before, exponent);
    const auto change = [&](std::size_t step) {
      const Lanes older = older_values(step, before.channel, exponent);
      const Lanes whole = std::exchange(newer, older) - older;
      return at_most(at_least(whole, -kLargestChange), kLargestChange);
    };
    const Lanes last = change(0);
    const Lanes second = depth_ > 2 ? change(1) : last;
    return {last, second, depth_ > 3 ? change(2) : second};
  }

  const Baselines& baselines_;
  std::size_t depth_;
  std::array<std::span<const Cell>, Baselines::kMost - 1> older_;  // From the next channel on.
  std::size_t travel_size_ = 0;
  std::size_t turn_size_ = 0;
  int surprise_ = 50;
};

}  // namespace posewire::codec
