#include "server/content/formats/export/joint_motion.h"

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <utility>

#include "common/anim/eval/model_pose.h"

namespace posewire::formats::gltf {
namespace {

using Axes = std::array<anim::ScalarCurve, 3>;

// The promise is 0.5 mm. The rest is for what lies between the resampler's probes.
constexpr float kTolerance = 0.4e-3F;

void append(std::vector<float>& times, const std::vector<float>& more) {
  times.insert(times.end(), more.begin(), more.end());
}

std::vector<float> key_times(const Axes& axes) {
  std::vector<float> times;
  for (const anim::ScalarCurve& axis : axes) append(times, axis.times);
  return times;
}

std::vector<float> key_times(const anim::RotationCurve& rotation) {
  if (const auto* keys = std::get_if<anim::QuatCurve>(&rotation)) return keys->times;
  if (const auto* euler = std::get_if<anim::EulerCurve>(&rotation)) {
    return euler->angles == Axes() ? std::vector<float>{0} : key_times(euler->angles);
  }
  return {};
}

// One joint in one clip.
struct Motion {
  const anim::Joint* joint = nullptr;
  const anim::JointCurves* curves = nullptr;
  // The key times behind each of the node's channels; none if that channel stays at rest.
  std::vector<float> translation, rotation, scale;

  // Bounds over the whole clip, in model space, that say how far an error here is carried.
  float scale_above = 1;
  float own_scale = 0;
  float offset = 0;
  float reach = 0.1F;
  // The channels that can err on the way from a root to here, and on the worst way on to a tip.
  int channels_above = 0;
  int channels_below = 0;

  int channels() const {
    return (translation.empty() ? 0 : 1) + (rotation.empty() ? 0 : 1) + (scale.empty() ? 0 : 1);
  }

  Trs at(float time) const {
    return anim::local_transform(
        *joint, curves != nullptr ? anim::sample(*curves, time, joint->rest) : joint->rest);
  }

  void follow(const anim::JointCurves& keyed) {
    curves = &keyed;
    translation = key_times(keyed.translation);
    rotation = key_times(keyed.rotation);
    scale = key_times(keyed.scale);
    // Turning or scaling about a pivot also moves the node.
    if (joint->post.translation != glm::vec3(0)) {
      append(translation, rotation);
      append(translation, scale);
    }
    for (std::vector<float>* times : {&translation, &rotation, &scale}) {
      if (!times->empty()) times->push_back(keyed.keyed_from);
    }
  }

  void measure(float end) {
    std::vector<float> times = translation;
    append(times, scale);
    float previous = 0;
    for (const float time : timeline(std::move(times), end)) {
      for (const Trs& local : {at(time), at((std::exchange(previous, time) + time) / 2)}) {
        const glm::vec3 stretch = glm::abs(local.scale);
        own_scale = std::max({own_scale, stretch.x, stretch.y, stretch.z});
        offset = std::max(offset, scale_above * glm::length(local.translation));
      }
    }
    if (const std::optional<anim::Box>& box = joint->box) {
      const float corner = glm::length(box->offset.translation) + glm::length(box->size) / 2;
      reach = std::max(reach, scale_above * own_scale * corner);
    }
  }
};

std::vector<Motion> measure_motions(const anim::Rig& rig, const anim::Clip& clip) {
  std::vector<Motion> motions;
  for (const anim::Joint& joint : rig.joints()) motions.push_back({&joint});
  for (const anim::JointCurves& curves : clip.joints) {
    if (const auto index = rig.find_joint(curves.joint)) motions[*index].follow(curves);
  }
  const auto parent_of = [&motions](const Motion& motion) {
    const int parent = motion.joint->parent;
    return parent == anim::kNoParent ? nullptr : &motions[static_cast<std::size_t>(parent)];
  };
  for (Motion& motion : motions) {
    if (const Motion* parent = parent_of(motion)) {
      motion.scale_above = parent->scale_above * parent->own_scale;
      motion.channels_above = parent->channels_above + parent->channels();
    }
    motion.measure(static_cast<float>(clip.duration));
  }
  for (std::size_t index = motions.size(); index-- > 0;) {
    const Motion& motion = motions[index];
    if (Motion* parent = parent_of(motion)) {
      parent->reach = std::max(parent->reach, motion.offset + motion.reach);
      parent->channels_below =
          std::max(parent->channels_below, motion.channels() + motion.channels_below);
    }
  }
  return motions;
}

template <typename Value>
bool is_cubic_spline(const anim::Curve<Value>& curve, float end) {
  return curve.times.size() >= 2 && curve.times.front() >= 0 && curve.times.back() <= end &&
         std::ranges::adjacent_find(curve.times) == curve.times.end() &&
         std::ranges::count(curve.eases, anim::Ease::kHermite) == std::ssize(curve.times);
}

// Makes a spline last as long as its clip.
Keys held_to(float end, Keys spline) {
  if (spline.times.back() == end) return spline;
  const glm::vec4 last = spline.values[spline.values.size() - 2];
  spline.values.back() = glm::vec4(0);
  spline.values.insert(spline.values.end(), {glm::vec4(0), last, glm::vec4(0)});
  spline.times.push_back(end);
  return spline;
}

std::optional<Keys> as_spline(const Axes& axes, float end) {
  if (!std::ranges::all_of(axes, [&](const anim::ScalarCurve& axis) {
        return is_cubic_spline(axis, end) && axis.times == axes[0].times;
      })) {
    return std::nullopt;
  }
  Keys keys{Interpolation::kCubicSpline, axes[0].times};
  const auto& [x, y, z] = axes;
  for (std::size_t key = 0; key < keys.times.size(); ++key) {
    keys.values.emplace_back(x.handles[key].in, y.handles[key].in, z.handles[key].in, 0);
    keys.values.emplace_back(x.values[key], y.values[key], z.values[key], 0);
    keys.values.emplace_back(x.handles[key].out, y.handles[key].out, z.handles[key].out, 0);
  }
  return held_to(end, std::move(keys));
}

std::optional<Keys> as_spline(const anim::RotationCurve& rotation, float end) {
  const auto* curve = std::get_if<anim::QuatCurve>(&rotation);
  if (curve == nullptr || !is_cubic_spline(*curve, end)) return std::nullopt;
  Keys keys{Interpolation::kCubicSpline, curve->times};
  for (std::size_t key = 0; key < keys.times.size(); ++key) {
    keys.values.insert(keys.values.end(),
                       {to_xyzw(curve->handles[key].in), to_xyzw(curve->values[key]),
                        to_xyzw(curve->handles[key].out)});
  }
  return held_to(end, std::move(keys));
}

void add_channels(std::size_t node, const Motion& motion, float end, Between between,
                  std::vector<NodeChannel>& out) {
  const anim::JointCurves& curves = *motion.curves;
  const bool plain =
      motion.joint->pre == Rigid() && motion.joint->post == Rigid() && curves.keyed_from <= 0;
  const auto add = [&](std::string_view path, const auto& authored, const Signal& signal) {
    if (signal.key_times.empty()) return;
    std::optional<Keys> spline = plain ? as_spline(authored, end) : std::nullopt;
    out.push_back({node, path, signal.is_rotation ? 4U : 3U,
                   spline ? std::move(*spline) : resample(signal, end, between)});
  };
  // Errors add up along a chain, so its channels share the tolerance.
  const int sharers = motion.channels_above + motion.channels() + motion.channels_below;
  const float share = kTolerance / static_cast<float>(std::max(sharers, 1));
  add("translation", curves.translation,
      {[&](float time) { return glm::vec4(motion.at(time).translation, 0); }, motion.translation,
       false, share / std::max(motion.scale_above, 1e-6F)});
  add("rotation", curves.rotation,
      {[&](float time) { return to_xyzw(motion.at(time).rotation); }, motion.rotation, true,
       share / motion.reach});
  add("scale", curves.scale,
      {[&](float time) { return glm::vec4(motion.at(time).scale, 0); }, motion.scale, false,
       share * motion.own_scale / motion.reach});
}

}  // namespace

std::vector<NodeChannel> joint_channels(const anim::Rig& rig, const anim::Clip& clip,
                                        bool even_if_still, Between between) {
  const auto end = static_cast<float>(clip.duration);
  const std::vector<Motion> motions = measure_motions(rig, clip);
  std::vector<NodeChannel> channels;
  for (std::size_t node = 0; node < motions.size(); ++node) {
    if (motions[node].curves == nullptr) continue;
    add_channels(node, motions[node], end, between, channels);
  }
  if (channels.empty() && even_if_still) {
    const glm::vec4 scale(motions.front().at(0).scale, 0);
    channels.push_back({0, "scale", 3, resample({[scale](float) { return scale; }}, end)});
  }
  return channels;
}

}  // namespace posewire::formats::gltf
