#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "server/content/formats/roblox/clips.h"
#include "server/content/formats/roblox/rigs.h"

namespace posewire::formats::roblox {
namespace {

anim::Ease ease_of(const Instance& pose) {
  using enum anim::Ease;
  // By style, then by direction: In, Out, InOut.
  static constexpr std::array<std::array<anim::Ease, 3>, 6> kEases{{
      {kLinear, kLinear, kLinear},
      {kStepAtOnce, kStep, kStepMidway},  // Constant
      {kElasticIn, kElasticOut, kElasticInOut},
      {kCubicOut, kCubicIn, kCubicInOut},  // The deprecated Cubic, which runs backwards.
      {kBounceIn, kBounceOut, kBounceInOut},
      {kCubicIn, kCubicOut, kCubicInOut},  // CubicV2
  }};
  const auto& style = kEases[read_enum(pose, Field::kEasingStyle, "EasingStyle", kEases.size())];
  return style[read_enum(pose, Field::kEasingDirection, "EasingDirection", style.size())];
}

template <typename T>
void add_key(anim::Curve<T>& curve, float time, const T& value, anim::Ease ease) {
  curve.times.push_back(time);
  curve.values.push_back(value);
  if (ease != anim::Ease::kLinear || !curve.eases.empty()) {
    curve.eases.resize(curve.times.size(), anim::Ease::kLinear);
    curve.eases.back() = ease;
  }
}

void add_pose(anim::JointCurves& curves, float time, const Instance& pose) {
  if (!std::holds_alternative<anim::QuatCurve>(curves.rotation)) {
    curves.rotation = anim::QuatCurve();
    curves.keyed_from = std::max(time, 0.0F);
  }
  const Rigid cframe = pose.get(Field::kCFrame, Rigid());
  const anim::Ease ease = ease_of(pose);
  add_key(curves.translation[0], time, cframe.translation.x, ease);
  add_key(curves.translation[1], time, cframe.translation.y, ease);
  add_key(curves.translation[2], time, cframe.translation.z, ease);
  add_key(std::get<anim::QuatCurve>(curves.rotation), time, cframe.rotation, ease);
}

// The editor writes a pose of weight 0 for each ancestor of a part that has a key.
bool is_key(const Instance& pose) {
  return pose.get(Field::kWeight, 1.0) > 0;
}

struct Keyframe {
  float time;
  std::size_t saved_as;  // Orders keyframes of one time.
  const Instance* instance;
  PoseTrees::Found contents;
};

void add_markers(const Tree& tree, const Keyframe& keyframe, std::vector<Marker>& markers) {
  if (const std::string_view name = keyframe.instance->name(); name != "Keyframe") {
    markers.push_back({std::string(name), keyframe.time});
  }
  for (const Id id : keyframe.instance->children()) {
    const Instance& marker = tree[id];
    if (marker.kind() != Kind::kKeyframeMarker) continue;
    markers.push_back(
        {std::string(marker.name()), keyframe.time, std::string(marker.text(Field::kValue))});
  }
}

}  // namespace

anim::Clip read_keyframe_sequence(const Tree& tree, const Instance& sequence, PoseTrees& poses) {
  std::vector<Keyframe> keyframes;
  for (const Id id : sequence.children()) {
    if (tree[id].kind() != Kind::kKeyframe) continue;
    keyframes.push_back({static_cast<float>(tree[id].get(Field::kTime, 0.0)), keyframes.size(),
                         &tree[id], poses.collect(tree[id], Kind::kPose)});
  }
  std::ranges::sort(keyframes, {},
                    [](const Keyframe& key) { return std::pair(key.time, key.saved_as); });

  anim::Clip clip;
  std::map<std::string, anim::JointCurves> joints;
  std::map<std::string_view, anim::ScalarCurve> controls;
  for (const Keyframe& keyframe : keyframes) {
    clip.duration = std::max<double>(clip.duration, keyframe.time);
    add_markers(tree, keyframe, clip.markers);
    for (const PoseTrees::Pose& pose : keyframe.contents.poses) {
      const std::optional<std::string> joint = poses.joint_of(pose);
      if (joint && is_key(*pose.instance)) add_pose(joints[*joint], keyframe.time, *pose.instance);
    }
    for (const Instance* control : keyframe.contents.face_controls) {
      if (control->kind() != Kind::kNumberPose || !is_key(*control)) continue;
      const auto value = static_cast<float>(std::clamp(control->get(Field::kValue, 0.0), 0.0, 1.0));
      add_key(controls[control->name()], keyframe.time, value, ease_of(*control));
    }
  }
  for (auto& [name, curves] : joints) clip.joints.emplace_back(std::move(curves)).joint = name;
  for (auto& [name, curve] : controls) {
    clip.properties.push_back({std::string(kFaceTarget), std::string(name), std::move(curve)});
  }
  return clip;
}

}  // namespace posewire::formats::roblox
