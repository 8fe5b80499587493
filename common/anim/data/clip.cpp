#include "common/anim/data/clip.h"

#include <algorithm>
#include <set>
#include <type_traits>
#include <utility>

#include "common/base/error.h"
#include "common/base/limits.h"
#include "common/base/text.h"

namespace posewire::anim {
namespace {

bool is_valid_key(float value) {
  return in_range(value);
}

bool is_valid_key(const glm::quat& value) {
  return is_unit(value);
}

template <typename Value>
Status check_curve(const Curve<Value>& curve) {
  const std::size_t keys = curve.times.size();
  if (curve.values.size() != keys || (!curve.eases.empty() && curve.eases.size() != keys) ||
      (!curve.handles.empty() && curve.handles.size() != keys)) {
    return invalid("a curve's times, values, eases and handles differ in number");
  }
  for (std::size_t key = 0; key < keys; ++key) {
    if (!in_range(curve.times[key]) || (key > 0 && curve.times[key] < curve.times[key - 1])) {
      return invalid("the time of key {} is out of range or out of order", key);
    }
    if (!is_valid_key(curve.values[key])) return invalid("the value of key {} is not usable", key);
    const Ease ease = curve.ease(key);
    const bool needs_handles = ease == Ease::kHermite || ease == Ease::kBezier;
    if (ease > Ease::kBounceInOut || (needs_handles && curve.handles.empty()) ||
        (ease == Ease::kBezier && !std::is_same_v<Value, float>)) {
      return invalid("key {} has an ease that this curve cannot use", key);
    }
  }
  const bool usable = std::ranges::all_of(curve.handles, [](const Handles<Value>& handles) {
    return in_range(handles.in) && in_range(handles.out) && in_range(handles.in_time) &&
           in_range(handles.out_time);
  });
  return usable ? Status() : invalid("a handle is out of range");
}

Status check_axes(const std::array<ScalarCurve, 3>& axes) {
  for (const ScalarCurve& axis : axes) {
    if (Status valid = check_curve(axis); !valid) return valid;
  }
  return {};
}

Status check_rotation(const RotationCurve& rotation) {
  if (const auto* keys = std::get_if<QuatCurve>(&rotation)) {
    return keys->empty() ? invalid("the rotation has no keys") : check_curve(*keys);
  }
  if (const auto* euler = std::get_if<EulerCurve>(&rotation)) {
    if (!std::ranges::is_permutation(euler->order, EulerCurve().order)) {
      return invalid("the Euler order does not name each axis once");
    }
    return check_axes(euler->angles);
  }
  return {};
}

Status check_joint(const JointCurves& curves) {
  if (Status named = check_name("joint", curves.joint); !named) return named;
  if (!in_range(curves.keyed_from)) return invalid("the time of the first key is out of range");
  if (Status valid = check_axes(curves.translation); !valid) return valid;
  if (Status valid = check_axes(curves.scale); !valid) return valid;
  return check_rotation(curves.rotation);
}

Status check_property(const PropertyCurve& keyed) {
  if (Status named = check_name("target", keyed.target); !named) return named;
  if (Status named = check_name("property", keyed.property); !named) return named;
  return keyed.curve.empty() ? invalid("it has no keys") : check_curve(keyed.curve);
}

void sample_axes(const std::array<ScalarCurve, 3>& axes, float time, glm::vec3& out) {
  for (int axis = 0; axis < 3; ++axis) {
    const ScalarCurve& curve = axes[static_cast<std::size_t>(axis)];
    if (!curve.empty()) out[axis] = sample(curve, time);
  }
}

}  // namespace

Status validate_timing(double duration, const std::vector<Marker>& markers) {
  if (!(duration >= 0 && duration <= limits::kSeconds)) {
    return invalid("the duration {} is not from 0 to {} seconds", duration, limits::kSeconds);
  }
  if (markers.size() > limits::kMarkers) {
    return make_error(ErrorCode::kLimit, "the clip has {} markers; the limit is {}", markers.size(),
                      limits::kMarkers);
  }
  double earliest = 0;
  for (const Marker& marker : markers) {
    if (Status named = check_name("marker", marker.name); !named) return named;
    if (marker.value.size() > limits::kNameBytes || !is_utf8(marker.value)) {
      return invalid("the value of marker {} is not UTF-8 of at most {} bytes", quote(marker.name),
                     limits::kNameBytes);
    }
    if (!(marker.time >= earliest && marker.time <= duration)) {
      return invalid("marker {} is outside the clip or out of order", quote(marker.name));
    }
    earliest = marker.time;
  }
  return {};
}

Status validate(const Clip& clip) {
  if (Status valid = validate_timing(clip.duration, clip.markers); !valid) return valid;
  if (clip.priority > Priority::kAction4) return invalid("the priority is unknown");
  if (Status named = clip.root_joint.empty() ? Status() : check_name("root joint", clip.root_joint);
      !named)
    return named;
  if (clip.joints.size() > limits::kJoints || clip.properties.size() > limits::kProperties) {
    return make_error(
        ErrorCode::kLimit, "the clip keys {} joints and {} properties; the limits are {} and {}",
        clip.joints.size(), clip.properties.size(), limits::kJoints, limits::kProperties);
  }
  std::set<std::pair<std::string_view, std::string_view>> seen;
  for (const JointCurves& curves : clip.joints) {
    Status valid = check_joint(curves);
    if (valid && !seen.emplace(curves.joint, "").second) valid = invalid("it is keyed twice");
    if (!valid) return located("joint " + quote(curves.joint), valid.error());
  }
  for (const PropertyCurve& keyed : clip.properties) {
    Status valid = check_property(keyed);
    if (valid && !seen.emplace(keyed.target, keyed.property).second) {
      valid = invalid("it is keyed twice");
    }
    if (!valid) return located(quote(keyed.property) + " of " + quote(keyed.target), valid.error());
  }
  return {};
}

std::optional<glm::quat> sample(const RotationCurve& curve, float time) {
  if (const auto* keys = std::get_if<QuatCurve>(&curve)) return sample(*keys, time);
  if (const auto* euler = std::get_if<EulerCurve>(&curve)) return sample(*euler, time);
  return std::nullopt;
}

Trs sample(const JointCurves& curves, float time, const Trs& unkeyed) {
  Trs result = unkeyed;
  if (time < curves.keyed_from) return result;
  sample_axes(curves.translation, time, result.translation);
  sample_axes(curves.scale, time, result.scale);
  result.rotation = sample(curves.rotation, time).value_or(unkeyed.rotation);
  return result;
}

Pose sample(const Clip& clip, const Rig& rig, double time) {
  const auto clamped = static_cast<float>(std::clamp(time, 0.0, clip.duration));
  Pose pose = rig.rest_pose();
  for (const JointCurves& curves : clip.joints) {
    if (const auto index = rig.find_joint(curves.joint)) {
      pose.set_joint(*index, sample(curves, clamped, pose.joint(*index)));
    }
  }
  for (const PropertyCurve& keyed : clip.properties) {
    if (const auto index = rig.find_property(keyed.target, keyed.property)) {
      pose.properties()[*index] = sample(keyed.curve, clamped);
    }
  }
  return pose;
}

std::string_view name_of(Priority priority) {
  static constexpr std::array<std::string_view, 7> kNames{
      "core", "idle", "movement", "action", "action2", "action3", "action4"};
  return kNames.at(static_cast<std::size_t>(priority));
}

}  // namespace posewire::anim
