#include "server/content/formats/export/resample.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "common/base/limits.h"
#include "server/content/formats/diagnostics.h"

namespace posewire::formats::gltf {
namespace {

struct Sample {
  float time = 0;
  glm::vec4 value{0};
};

glm::quat to_quat(const glm::vec4& xyzw) {
  return {xyzw.w, xyzw.x, xyzw.y, xyzw.z};
}

// The nearest time that counts as another one. Near 0, floats are closer than anyone can use.
constexpr float kLeastGap = 0x1p-24F;

float just_after(float time) {
  return std::max(std::nextafter(time, limits::kMagnitude), time + kLeastGap);
}

float just_before(float time) {
  return std::min(std::nextafter(time, 0.0F), time - kLeastGap);
}

class Resampler {
 public:
  Resampler(const Signal& signal, Between between) : signal_(signal), between_(between) {}

  Keys run(float end) {
    std::vector<Sample> corners;
    float largest = 0;
    for (const float time : timeline(signal_.key_times, end)) {
      corners.push_back(sample(time));
      largest = std::max(largest, glm::length(corners.back().value));
    }
    // Any finer, and keys would be spent on following rounding errors.
    tolerance_ =
        std::max({signal_.tolerance, largest * (signal_.is_rotation ? 4e-6F : 5e-7F), 1e-9F});
    keep(corners.front());
    for (std::size_t next = 1; next < corners.size(); ++next) {
      cover(corners[next - 1], corners[next], 0);
    }
    return only_jumps() ? as_steps() : as_lines();
  }

 private:
  Sample sample(float time) const {
    const glm::vec4 value = signal_.at(time);
    if (!std::isfinite(glm::length(value))) fail({}, "its value at {} s is not finite", time);
    return {time, value};
  }

  float distance(const glm::vec4& first, const glm::vec4& second) const {
    return signal_.is_rotation ? angle_between(to_quat(first), to_quat(second))
                               : glm::distance(first, second);
  }

  bool same(const Sample& first, const Sample& second) const {
    return distance(first.value, second.value) <= tolerance_ / 16;
  }

  float error_at(float time, const Sample& from, const Sample& to) const {
    const float share = (time - from.time) / (to.time - from.time);
    const glm::vec4 between =
        signal_.is_rotation ? to_xyzw(glm::slerp(to_quat(from.value), to_quat(to.value), share))
                            : glm::mix(from.value, to.value, share);
    return distance(between, sample(time).value);
  }

  // Where to add a key, if a straight line between the two is not good enough.
  std::optional<float> split_of(const Sample& from, const Sample& to, int depth) const {
    const float first = just_after(from.time);
    const float last = just_before(to.time);
    if (first > last) return std::nullopt;
    // So deep, a small error is the noise of a curve solved by halving; only a jump matters.
    const float allowed = depth < 14 ? tolerance_ : 64 * tolerance_;
    const auto time_at = [&](float share) {
      return std::clamp(std::lerp(from.time, to.time, share), first, last);
    };
    if (between_ == Between::kJumps) {
      return depth == 0 && error_at(last, from, to) > allowed ? std::optional(last) : std::nullopt;
    }
    // Jumps are mostly at keys. A steep curve looks like one too, so this is tried only at first.
    for (const float edge : {last, first}) {
      if (error_at(edge, from, to) > allowed) return depth < 2 ? edge : time_at(0.5F);
    }
    // Readers disagree about which way round a half turn goes.
    if (signal_.is_rotation && distance(from.value, to.value) > 3) return time_at(0.5F);
    // Uneven, so that no whole number of turns or swings can pass between them unseen.
    constexpr std::array<float, 9> kProbes{0.5F,   0.293F, 0.719F, 0.137F, 0.859F,
                                           0.401F, 0.613F, 0.047F, 0.953F};
    const bool fits = std::ranges::all_of(
        kProbes, [&](float share) { return error_at(time_at(share), from, to) <= allowed; });
    return fits ? std::nullopt : std::optional(time_at(0.5F));
  }

  // Keeps keys after `from`, up to and including `to`.
  void cover(Sample from, const Sample& to, int depth) {
    while (const std::optional<float> split = split_of(from, to, depth)) {
      const Sample middle = sample(*split);
      cover(from, middle, ++depth);
      from = middle;
    }
    keep(to);
  }

  // Of a run of equal values, only the first and the last are needed.
  void keep(const Sample& next) {
    const std::size_t count = kept_.size();
    if (count >= 2 && same(kept_[count - 2], kept_.back()) && same(kept_[count - 2], next)) {
      kept_.pop_back();
    }
    kept_.push_back(next);
    if (++visited_ > limits::kFileBytes / sizeof(Sample)) {
      fail_limit({}, "it needs more keys than fit in {} bytes", limits::kFileBytes);
    }
  }

  bool only_jumps() const {
    bool jumps = false;
    for (std::size_t next = 1; next < kept_.size(); ++next) {
      if (same(kept_[next - 1], kept_[next])) continue;
      if (just_after(kept_[next - 1].time) <= just_before(kept_[next].time)) return false;
      jumps = true;
    }
    return jumps;
  }

  Keys as_steps() {
    std::vector<Sample> steps{kept_.front()};
    for (const Sample& key : kept_) {
      if (&key == &kept_.back() || !same(steps.back(), key)) steps.push_back(key);
    }
    kept_ = std::move(steps);
    Keys keys = as_lines();
    keys.interpolation = Interpolation::kStep;
    return keys;
  }

  Keys as_lines() const {
    Keys keys;
    for (auto [time, value] : kept_) {
      if (signal_.is_rotation) {
        const bool flipped = !keys.values.empty() && glm::dot(keys.values.back(), value) < 0;
        value = glm::normalize(flipped ? -value : value);
      }
      keys.times.push_back(time);
      keys.values.push_back(value);
    }
    return keys;
  }

  const Signal& signal_;
  Between between_;
  float tolerance_ = 0;
  std::vector<Sample> kept_;
  std::size_t visited_ = 0;
};

}  // namespace

std::vector<float> timeline(std::vector<float> times, float end) {
  std::erase_if(times, [end](float time) { return time <= 0 || time > end; });
  times.insert(times.end(), {0, end});
  std::ranges::sort(times);
  times.erase(std::ranges::unique(times).begin(), times.end());
  return times;
}

Keys resample(const Signal& signal, float end, Between between) {
  return Resampler(signal, between).run(end);
}

}  // namespace posewire::formats::gltf
