#include "common/anim/bake/bake_timeline.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace posewire::anim {
namespace {

// Every corner of a bounce is at a multiple of 1/22, which also splits each swing of an elastic.
constexpr int kEaseParts = 22;

class BreakFinder {
 public:
  BreakFinder(float duration, WorkLimit& work)
      : duration_(duration), work_(work), times_{0, duration} {}

  template <typename Value>
  void add_curve(const Curve<Value>& curve) {
    // Most files give every curve the same times.
    if (last_keys_ == nullptr || *last_keys_ != curve.times) {
      for (const float time : curve.times) add(time);
    }
    last_keys_ = &curve.times;
    for (std::size_t key = 0; key + 1 < curve.times.size() && !work_.passed(); ++key) {
      if (curve.values[key] != curve.values[key + 1]) {
        add_segment(curve.times[key], curve.times[key + 1], curve.ease(key));
      }
    }
  }

  // For a jump whose new value starts at `time`.
  void add_jump(float time) {
    add(std::nextafter(time, -kInfinity));
    add(time);
  }

  std::vector<float> finish() && {
    if (work_.passed()) return {};
    std::ranges::sort(times_);
    times_.erase(std::unique(times_.begin(), times_.end()), times_.end());
    return std::move(times_);
  }

 private:
  void add(float time) {
    work_.spend(1);
    if (time > 0 && time < duration_ && !work_.passed()) times_.push_back(time);
  }

  void add_segment(float start, float end, Ease ease) {
    if (start == end) {
      // The later key holds from this time, except at a curve's start, where it follows it.
      add_jump(end);
      add_jump(std::nextafter(end, kInfinity));
    } else if (ease == Ease::kStep) {
      add_jump(end);
    } else if (ease == Ease::kStepAtOnce || ease == Ease::kStepMidway) {
      add_jump(time_of_step(start, end, ease));
    } else if (ease >= Ease::kElasticIn) {
      for (int part = 1; part < kEaseParts; ++part) {
        add(std::lerp(start, end, static_cast<float>(part) / kEaseParts));
      }
      // An elastic ease misses its ends by a thousandth, and so jumps there.
      if (ease == Ease::kElasticIn) add_jump(std::nextafter(start, kInfinity));
      if (ease == Ease::kElasticOut) add_jump(end);
    } else if (ease == Ease::kCubicInOut) {
      add(std::midpoint(start, end));
    }
  }

  // Asks the sampler, so as to agree with its rounding to the last bit.
  float time_of_step(float start, float end, Ease ease) {
    step_.times = {start, end};
    step_.eases = {ease, ease};
    for (float middle = std::midpoint(start, end); start < middle && middle < end;
         middle = std::midpoint(start, end)) {
      (sample(step_, middle) == 0 ? start : end) = middle;
      work_.spend(1);
    }
    return end;
  }

  float duration_;
  WorkLimit& work_;
  std::vector<float> times_;
  const std::vector<float>* last_keys_ = nullptr;
  ScalarCurve step_{.values = {0, 1}};
};

}  // namespace

WorkLimit::WorkLimit(std::span<const Channel> channels) {
  std::size_t keys = 0;
  for (const Channel& channel : channels) {
    for_each_curve(channel, [&](const auto& curve) { keys += curve.times.size(); });
  }
  most_ = std::min((std::size_t{1} << 24) + 8 * keys, std::size_t{1} << 26);
}

std::vector<float> break_times(std::span<const Channel> channels, float duration, WorkLimit& work) {
  BreakFinder finder(duration, work);
  for (const Channel& channel : channels) {
    for_each_curve(channel, [&](const auto& curve) { finder.add_curve(curve); });
    if (channel.keyed_from > 0) finder.add_jump(channel.keyed_from);
  }
  return std::move(finder).finish();
}

}  // namespace posewire::anim
