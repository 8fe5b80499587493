#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "common/base/limits.h"
#include "common/base/text.h"
#include "server/content/formats/binary_reader.h"
#include "server/content/formats/roblox/clips.h"
#include "server/content/formats/roblox/rigs.h"
#include "server/content/formats/text.h"

namespace posewire::formats::roblox {
namespace {

float read_float(BinaryReader& in) {
  const auto value = in.read<float>();
  if (!in_range(value)) fail({}, "a key holds {}, which is out of range", value);
  return value;
}

std::uint32_t read_version(BinaryReader& in, std::uint32_t newest) {
  const auto version = in.read<std::uint32_t>();
  if (version > newest) fail({}, "version {} of the curve layout is unknown", version);
  return version;
}

anim::Ease ease_of(unsigned mode) {
  static constexpr std::array kModes{anim::Ease::kStep, anim::Ease::kLinear, anim::Ease::kHermite};
  if (mode >= kModes.size()) fail({}, "{} is not a known interpolation mode", mode);
  return kModes[mode];
}

std::vector<float> read_times(BinaryReader& in, std::size_t keys) {
  const bool has_float_ticks = read_version(in, 1) == 0;
  const double ticks_per_second = has_float_ticks ? read_float(in) : 2400;
  if (ticks_per_second < 1) fail({}, "{} is not a usable tick rate", ticks_per_second);
  if (const auto count = in.read<std::uint32_t>(); count != keys) {
    fail({}, "it has {} values but {} times", keys, count);
  }
  std::vector<float> times(keys);
  for (float& time : times) {
    const double ticks = has_float_ticks ? static_cast<double>(read_float(in))
                                         : static_cast<double>(in.read<std::int32_t>());
    time = static_cast<float>(ticks / ticks_per_second);
  }
  if (!std::ranges::is_sorted(times)) fail({}, "its times are out of order");
  return times;
}

anim::ScalarCurve decode_floats(BinaryReader& in) {
  read_version(in, 2);
  anim::ScalarCurve curve;
  for (auto left = in.read<std::uint32_t>(); left > 0; --left) {
    curve.eases.push_back(ease_of(in.read<std::uint8_t>()));
    in.take(1);  // Whether the slopes were set by hand. They are stored either way.
    curve.values.push_back(read_float(in));
    curve.handles.push_back({.in = read_float(in), .out = read_float(in)});
  }
  curve.times = read_times(in, curve.values.size());
  return curve;
}

anim::QuatCurve decode_rotations(BinaryReader& in) {
  read_version(in, 1);
  anim::QuatCurve curve;
  float leaving_slope = 0;
  for (auto left = in.read<std::uint32_t>(); left > 0; --left) {
    curve.eases.push_back(ease_of(in.read<std::uint8_t>() & 3U));
    glm::quat rotation = kNoRotation;
    for (float* part : {&rotation.x, &rotation.y, &rotation.z, &rotation.w}) *part = read_float(in);
    if (glm::length(rotation) < 1e-3F) fail({}, "a key's quaternion is zero");
    rotation = glm::normalize(rotation);
    // A slope is the rate of progress from one key to the next, so it scales their difference.
    const glm::quat previous = curve.values.empty() ? rotation : curve.values.back();
    if (glm::dot(previous, rotation) < 0) rotation = -rotation;
    const glm::quat change = rotation - previous;
    if (!curve.handles.empty()) curve.handles.back().out = change * leaving_slope;
    curve.handles.push_back({.in = change * read_float(in), .out = {0, 0, 0, 0}});
    leaving_slope = read_float(in);
    curve.values.push_back(rotation);
  }
  curve.times = read_times(in, curve.values.size());
  return curve;
}

std::vector<Marker> decode_markers(BinaryReader& in) {
  const char terminator = read_version(in, 2) == 0 ? '\n' : '\0';
  const auto count = in.read<std::uint32_t>();
  if (count > limits::kMarkers) {
    fail_limit({}, "it has {} markers; the limit is {}", count, limits::kMarkers);
  }
  std::vector<Marker> markers;
  while (markers.size() < count) {
    std::string value;
    for (char next = in.read<char>(); next != terminator; next = in.read<char>()) value += next;
    markers.push_back({.value = decode_text(bytes_of(value))});
  }
  const std::vector<float> times = read_times(in, count);
  for (std::size_t index = 0; index < count; ++index) markers[index].time = times[index];
  return markers;
}

// A curve that is absent, or was saved without data, has no keys.
template <typename Keys>
Keys decode(const Instance* curve, Keys (*decode_keys)(BinaryReader&)) {
  if (curve == nullptr || curve->text(Field::kValuesAndTimes).empty()) return {};
  try {
    BinaryReader in(bytes_of(curve->text(Field::kValuesAndTimes)), "it");
    return decode_keys(in);
  } catch (const ImportFailure& failure) {
    fail(curve->place(), located("ValuesAndTimes", failure.error));
  }
}

std::array<anim::ScalarCurve, 3> read_axes(const Tree& tree, const Instance* holder) {
  if (holder == nullptr) return {};
  const auto axis = [&](std::string_view name) {
    return decode(tree.find_child(*holder, Kind::kFloatCurve, name), decode_floats);
  };
  return {axis("X"), axis("Y"), axis("Z")};
}

// The times from a joint's first key to its last.
struct Extent {
  float first = std::numeric_limits<float>::infinity();
  float last = -std::numeric_limits<float>::infinity();

  void include(const std::vector<float>& times) {
    if (times.empty()) return;
    first = std::min(first, times.front());
    last = std::max(last, times.back());
  }
  bool empty() const { return first > last; }
};

anim::RotationCurve read_rotation(const Tree& tree, const Instance& folder, Extent& extent) {
  anim::QuatCurve keys =
      decode(tree.find_child(folder, Kind::kRotationCurve, "Rotation"), decode_rotations);
  extent.include(keys.times);
  if (!keys.empty()) return keys;

  static constexpr std::array<std::array<std::uint8_t, 3>, 6> kOrders{
      {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}}};
  const Instance* source = tree.find_child(folder, Kind::kEulerRotationCurve, "Rotation");
  anim::EulerCurve euler{read_axes(tree, source)};
  if (source != nullptr) {
    euler.order =
        kOrders[read_enum(*source, Field::kRotationOrder, "RotationOrder", kOrders.size())];
  }
  for (const anim::ScalarCurve& axis : euler.angles) extent.include(axis.times);
  if (std::ranges::all_of(euler.angles, &anim::ScalarCurve::empty)) {
    return anim::QuatCurve{{0}, {kNoRotation}};
  }
  return euler;
}

// Roblox blends whole joints, so one with any key holds its other channels at zero.
anim::JointCurves read_joint(const Tree& tree, const Instance& folder, Extent& extent) {
  anim::JointCurves curves;
  curves.translation = read_axes(tree, tree.find_child(folder, Kind::kVector3Curve, "Position"));
  for (anim::ScalarCurve& axis : curves.translation) {
    extent.include(axis.times);
    if (axis.empty()) axis = {{0}, {0}};
  }
  curves.rotation = read_rotation(tree, folder, extent);
  curves.keyed_from = std::max(extent.first, 0.0F);
  return curves;
}

void add_markers(const Instance& curve, anim::Clip& clip) {
  for (Marker& marker : decode(&curve, decode_markers)) {
    if (clip.markers.size() == limits::kMarkers) {
      fail_limit(curve.place(), "the clip is over the limit of {} markers", limits::kMarkers);
    }
    require(check_name("marker", curve.name()), curve.place());
    marker.name = curve.name();
    clip.duration = std::max(clip.duration, marker.time);
    clip.markers.push_back(std::move(marker));
  }
}

}  // namespace

anim::Clip read_curve_animation(const Tree& tree, const Instance& animation, PoseTrees& poses) {
  anim::Clip clip;
  const PoseTrees::Found found = poses.collect(animation, Kind::kFolder);
  for (const PoseTrees::Pose& folder : found.poses) {
    Extent extent;
    anim::JointCurves curves = read_joint(tree, *folder.instance, extent);
    if (extent.empty()) continue;
    clip.duration = std::max<double>(clip.duration, extent.last);
    if (std::optional<std::string> joint = poses.joint_of(folder)) {
      clip.joints.emplace_back(std::move(curves)).joint = std::move(*joint);
    }
  }
  for (const Instance* control : found.face_controls) {
    if (control->kind() != Kind::kFloatCurve) continue;
    anim::ScalarCurve curve = decode(control, decode_floats);
    if (curve.empty()) continue;
    clip.duration = std::max<double>(clip.duration, curve.times.back());
    clip.properties.push_back(
        {std::string(kFaceTarget), std::string(control->name()), std::move(curve)});
  }
  for (const Id id : animation.children()) {
    if (tree[id].kind() == Kind::kMarkerCurve) add_markers(tree[id], clip);
  }
  return clip;
}

}  // namespace posewire::formats::roblox
