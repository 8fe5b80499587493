#pragma once

#include <posewire/result.h>
#include <posewire/types.h>

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "common/anim/data/curve.h"
#include "common/anim/data/pose.h"
#include "common/anim/data/rig.h"

namespace posewire::anim {

using RotationCurve = std::variant<std::monostate, QuatCurve, EulerCurve>;

// What a clip does to one joint's T. An empty curve leaves its channel to other tracks.
struct JointCurves {
  std::string joint;
  std::array<ScalarCurve, 3> translation;
  RotationCurve rotation;
  std::array<ScalarCurve, 3> scale;
  float keyed_from = 0;  // Before this time the clip leaves the whole joint alone, as in Roblox.
  bool operator==(const JointCurves&) const = default;
};

struct PropertyCurve {
  std::string target;
  std::string property;
  ScalarCurve curve;
  bool operator==(const PropertyCurve&) const = default;
};

// Keyed motion that binds to any rig by joint name. Keys may lie outside 0 to `duration`.
struct Clip {
  double duration = 0;
  bool looped = false;
  Priority priority = Priority::kAction;
  std::vector<Marker> markers;  // In time order, from 0 to `duration`.
  std::vector<JointCurves> joints;
  std::vector<PropertyCurve> properties;
  std::string root_joint;        // The one whose travel is root motion, if it is not the default.
  bool always_retarget = false;  // It was made for any humanoid, as a VRMA is.
  bool operator==(const Clip&) const = default;
};

// Everything else assumes a clip that has passed this.
Status validate(const Clip& clip);
Status validate_timing(double duration, const std::vector<Marker>& markers);

// The rotation at a time, or nothing if it is not keyed.
std::optional<glm::quat> sample(const RotationCurve& curve, float time);

// `unkeyed`, with the channels that are keyed at this time replaced.
Trs sample(const JointCurves& curves, float time, const Trs& unkeyed);

// The clip alone over the rig's rest pose, with the time clamped to the clip.
Pose sample(const Clip& clip, const Rig& rig, double time);

// The lower-case word for a priority, such as "action2".
std::string_view name_of(Priority priority);

}  // namespace posewire::anim
