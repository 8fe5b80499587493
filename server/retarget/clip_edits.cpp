#include "server/retarget/clip_edits.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/anim/bake/root_motion.h"
#include "server/retarget/bones.h"

namespace posewire::retarget {
namespace {

template <typename SomeClip, typename Visit>
void for_each_curve(SomeClip& clip, Visit visit) {
  for (auto& joint : clip.joints) {
    std::ranges::for_each(joint.translation, visit);
    std::ranges::for_each(joint.scale, visit);
    if (auto* keys = std::get_if<anim::QuatCurve>(&joint.rotation)) visit(*keys);
    if (auto* euler = std::get_if<anim::EulerCurve>(&joint.rotation))
      std::ranges::for_each(euler->angles, visit);
  }
  for (auto& keyed : clip.properties) visit(keyed.curve);
}

std::span<const float> densest_times(const anim::Clip& clip) {
  std::span<const float> densest;
  for_each_curve(clip, [&](const auto& curve) {
    if (curve.times.size() > densest.size()) densest = curve.times;
  });
  return densest;
}

template <typename Value>
bool changes(const anim::Curve<Value>& curve) {
  return std::ranges::adjacent_find(curve.values, std::not_equal_to()) != curve.values.end();
}

template <typename Value>
void keep_keys(anim::Curve<Value>& curve, std::ptrdiff_t first, std::ptrdiff_t end) {
  const auto keep = [&](auto& list) {
    if (!list.empty()) list = {list.begin() + first, list.begin() + end};
  };
  keep(curve.times);
  keep(curve.values);
  keep(curve.eases);
  keep(curve.handles);
}

template <typename Value>
void append_key(anim::Curve<Value>& curve, float time, const Value& value, bool steps) {
  if (!curve.eases.empty()) {
    curve.eases.back() = steps ? anim::Ease::kStep : anim::Ease::kLinear;
    curve.eases.push_back(curve.eases.back());
  }
  if (!curve.handles.empty()) curve.handles.emplace_back();
  curve.times.push_back(time);
  curve.values.push_back(value);
}

template <typename Value>
void close_curve(anim::Curve<Value>& curve, float end, float closed) {
  if (!changes(curve)) return;
  const anim::Curve<Value> whole = curve;
  const std::ptrdiff_t kept =
      std::max<std::ptrdiff_t>(std::ranges::upper_bound(curve.times, end) - curve.times.begin(), 1);
  keep_keys(curve, 0, kept);
  const anim::Ease ease = whole.ease(static_cast<std::size_t>(kept - 1));
  const bool steps = ease == anim::Ease::kStep;
  // A segment that the end cuts short is followed by straight lines.
  const float start = curve.times.back() = std::min(curve.times.back(), end);
  const int parts = ease > anim::Ease::kStep && kept < std::ssize(whole.times) ? 16 : 1;
  for (int part = 1; start < end && part <= parts; ++part) {
    const float time = std::lerp(start, end, static_cast<float>(part) / static_cast<float>(parts));
    append_key(curve, time, sample(whole, time), steps);
  }
  append_key(curve, closed, sample(whole, 0), steps);
}

// What to add to the root joint's closing key. Only a body is taken to travel: a piston comes back.
std::optional<std::pair<std::string, glm::vec3>> closing_travel(const anim::Clip& clip,
                                                                const anim::Rig& rig,
                                                                double closed) {
  const JointIndex root = anim::root_joint_of(rig, clip);
  if (!root || (clip.root_joint.empty() && !humanoid_of(rig).has_legs())) return std::nullopt;
  const Result<anim::RootMotionSplit> split = anim::split_root_motion(rig, clip);
  if (!split || split->travel.is_zero()) return std::nullopt;
  constexpr int kSteps = 32;
  float path = 0;
  for (int step = 0; step < kSteps; ++step)
    path += glm::distance(split->travel.at(clip.duration * step / kSteps),
                          split->travel.at(clip.duration * (step + 1) / kSteps));
  if (glm::length(split->travel.at(clip.duration)) < path / 2)
    return std::nullopt;  // It only sways.

  const auto at_end = [&](const anim::Clip& version) {
    return sample(version, rig, clip.duration).joint(*root).translation;
  };
  return std::pair(rig.joints()[*root].name, (at_end(clip) - at_end(split->in_place)) *
                                                 static_cast<float>(closed / clip.duration));
}

}  // namespace

double first_key_time(const anim::Clip& clip) {
  float first = kInfinity;
  for_each_curve(clip, [&](const auto& curve) {
    if (changes(curve)) first = std::min(first, curve.times.front());
  });
  return first == kInfinity ? 0 : std::clamp<double>(first, 0, clip.duration);
}

double frame_time(const anim::Clip& clip) {
  const std::span<const float> times = densest_times(clip);
  std::vector<float> gaps;
  for (std::size_t key = 1; key < times.size(); ++key) {
    if (const float gap = times[key] - times[key - 1]; gap > 1e-4F) gaps.push_back(gap);
  }
  if (gaps.empty()) return 1.0 / 30;
  const auto middle = gaps.begin() + (std::ssize(gaps) - 1) / 2;
  std::ranges::nth_element(gaps, middle);
  return *middle;
}

double authored_frame_time(const anim::Clip& clip) {
  constexpr double kLongestFrame = 0.1;
  constexpr std::size_t kFewestBakedKeys = 10;
  const std::span<const float> times = densest_times(clip);
  const auto fits = [times](double frame) {
    return std::ranges::all_of(times, [&](double time) {
      return std::abs(std::remainder(time - times.front(), frame)) < frame / 20;
    });
  };
  if (times.size() > 1) {
    const double mean =
        (double{times.back()} - times.front()) / static_cast<double>(times.size() - 1);
    if ((mean <= kLongestFrame || times.size() >= kFewestBakedKeys) && fits(mean)) return mean;
  }
  for (const double rate : {30, 24, 25, 60, 50, 48, 120, 100}) {
    if (fits(1 / rate)) return 1 / rate;
  }
  return frame_time(clip) <= kLongestFrame ? frame_time(clip) : 1.0 / 30;
}

// The keys just outside stay, so that the curves within are exactly as they were.
void keep_range(anim::Clip& clip, double from, double to) {
  const auto start = static_cast<float>(from);
  for_each_curve(clip, [&](auto& curve) {
    if (curve.empty()) return;
    const auto first = std::ranges::upper_bound(curve.times, start) - curve.times.begin();
    const auto last =
        std::ranges::lower_bound(curve.times, static_cast<float>(to)) - curve.times.begin();
    const std::ptrdiff_t kept_from = std::max<std::ptrdiff_t>(first - 1, 0);
    keep_keys(curve, kept_from, std::clamp(last + 1, kept_from + 1, std::ssize(curve.times)));
    for (float& time : curve.times) time -= start;
  });
  for (anim::JointCurves& joint : clip.joints)
    joint.keyed_from = std::max(joint.keyed_from - start, 0.0F);
  std::erase_if(clip.markers,
                [&](const Marker& marker) { return marker.time < from || marker.time > to; });
  for (Marker& marker : clip.markers) marker.time -= from;
  clip.duration = to - from;
}

void close_loop(anim::Clip& clip, double frame, const anim::Rig* rig) {
  const double closed = clip.duration + frame;
  const auto travel =
      rig != nullptr && clip.duration > 0 ? closing_travel(clip, *rig, closed) : std::nullopt;
  for_each_curve(clip, [&](auto& curve) {
    close_curve(curve, static_cast<float>(clip.duration), static_cast<float>(closed));
  });
  clip.duration = closed;
  for (anim::JointCurves& joint : clip.joints) {
    for (std::uint8_t axis = 0; axis < 3; ++axis) {
      if (travel && joint.joint == travel->first && changes(joint.translation[axis]))
        joint.translation[axis].values.back() += travel->second[axis];
      // A wheel that has gone round must not spin back.
      auto* euler = std::get_if<anim::EulerCurve>(&joint.rotation);
      if (euler == nullptr || !changes(euler->angles[axis])) continue;
      std::vector<float>& angles = euler->angles[axis].values;
      const float before = angles[angles.size() - 2];
      angles.back() =
          before + std::remainder(angles.back() - before, 2 * std::numbers::pi_v<float>);
    }
  }
}

std::optional<float> gap_in_loop(const anim::Clip& clip) {
  const auto between = [&](double from, double to) {
    float most = 0;
    for (const anim::JointCurves& joint : clip.joints) {
      const Trs first = sample(joint, static_cast<float>(from), {});
      most = std::max(
          most, angle_between(first.rotation, sample(joint, static_cast<float>(to), {}).rotation));
    }
    return most;
  };
  constexpr float kVisible = 0.02F;
  const double start = first_key_time(clip);
  const double frame = frame_time(clip);
  const float gap = between(start, clip.duration);
  // Its ends are about a frame apart, and its middle is much further from them.
  const bool lacks_a_frame = gap < 2 * std::max(between(start, start + frame),
                                                between(clip.duration - frame, clip.duration)) &&
                             2 * gap < between(start, (start + clip.duration) / 2);
  return gap > kVisible && (clip.looped || lacks_a_frame) ? std::optional(gap) : std::nullopt;
}

}  // namespace posewire::retarget
