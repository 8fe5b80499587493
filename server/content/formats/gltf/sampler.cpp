#include "server/content/formats/gltf/sampler.h"

#include <algorithm>

#include "common/base/text.h"
#include "server/content/formats/text.h"

namespace posewire::formats::gltf {
namespace {

anim::Ease ease_of(const Json& interpolation) {
  const std::string_view word = trim(interpolation.text_or("LINEAR"));
  if (same_word(word, "LINEAR")) return anim::Ease::kLinear;
  if (same_word(word, "STEP")) return anim::Ease::kStep;
  if (same_word(word, "CUBICSPLINE")) return anim::Ease::kHermite;
  fail(interpolation.place(), "{} is not LINEAR, STEP or CUBICSPLINE", quote(word));
}

}  // namespace

std::vector<float> read_times(const Json& sampler, Accessors& accessors) {
  const Json input = sampler["input"];
  std::vector<float> times = accessors.read(input, 1);
  if (times.empty()) fail(input.place(), "it has no keys");
  if (const auto early = std::ranges::is_sorted_until(times); early != times.end()) {
    fail(input.place(), "the time of key {} goes back, to {}", early - times.begin(), *early);
  }
  return times;
}

Sampler::Sampler(const Json& sampler, Accessors& accessors, std::size_t width, std::size_t elements)
    : place_(sampler.place()),
      ease_(ease_of(sampler["interpolation"])),
      times_(read_times(sampler, accessors)),
      output_(accessors.read(sampler["output"], width)) {
  const std::size_t slots = keys() * (ease_ == anim::Ease::kHermite ? 3 : 1);
  if (elements == 0) elements = std::max<std::size_t>(output_.size() / width / slots, 1);
  numbers_per_key_ = elements * width;
  if (output_.size() != slots * numbers_per_key_) {
    fail(place_, "its {} keys need {} outputs, but it has {}", keys(), slots * elements,
         output_.size() / width);
  }
}

std::size_t Sampler::bytes_per_curve_key() const {
  return 2 * sizeof(float) + (ease_ == anim::Ease::kHermite ? sizeof(anim::Handles<float>) : 0);
}

// `read` makes a value from the numbers that start at a pointer.
template <typename Value, typename Read>
anim::Curve<Value> Sampler::cut(Read read) const {
  anim::Curve<Value> curve{.times = times_};
  if (ease_ != anim::Ease::kLinear) curve.eases.assign(keys(), ease_);
  const auto slot = [&](std::size_t index) { return read(&output_[index * numbers_per_key_]); };
  curve.values.reserve(keys());
  for (std::size_t key = 0; key < keys(); ++key) {
    if (ease_ == anim::Ease::kHermite) {
      curve.values.push_back(slot(3 * key + 1));
      curve.handles.push_back({.in = slot(3 * key), .out = slot(3 * key + 2)});
    } else {
      curve.values.push_back(slot(key));
    }
  }
  return curve;
}

anim::ScalarCurve Sampler::curve(std::size_t number, float factor) const {
  return cut<float>([=](const float* numbers) { return numbers[number] * factor; });
}

anim::QuatCurve Sampler::rotations() const {
  anim::QuatCurve curve = cut<glm::quat>(
      [](const float* xyzw) { return glm::quat(xyzw[3], xyzw[0], xyzw[1], xyzw[2]); });
  for (std::size_t key = 0; key < keys(); ++key) {
    const glm::dquat stored(curve.values[key]);
    if (glm::length(stored) == 0) fail(place_, "key {} is all zeros, which is no rotation", key);
    curve.values[key] = glm::quat(glm::normalize(stored));
  }
  return curve;
}

}  // namespace posewire::formats::gltf
