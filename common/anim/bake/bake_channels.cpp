#include "common/anim/bake/bake_channels.h"

#include <algorithm>
#include <cmath>

namespace posewire::anim {
namespace {

constexpr double kSkinDistance = 0.1;  // Errors are judged this far from a joint too.
constexpr double kLongestChain = 4;    // Of a 2 m rig, in metres.
constexpr double kLargest = 1e15;      // Keeps products along a chain finite.
constexpr float kRelativeNoise = 4e-6F;

float size_of(float value) {
  return std::abs(value);
}

float size_of(const glm::quat& value) {
  return glm::length(value);
}

template <typename Value>
float spread_of_keys(const Curve<Value>& curve) {
  float furthest = 0;
  for (const Value& value : curve.values) {
    furthest = std::max(furthest, size_of(value - curve.values[0]));
  }
  float overshoot = 0;
  for (std::size_t key = 0; key + 1 < curve.eases.size(); ++key) {
    const Ease ease = curve.eases[key];
    if (ease == Ease::kHermite || ease == Ease::kBezier) {
      const float span = ease == Ease::kHermite ? curve.times[key + 1] - curve.times[key] : 3;
      const float handles = size_of(curve.handles[key].out) + size_of(curve.handles[key + 1].in);
      overshoot = std::max(overshoot, handles * span * 4 / 27);
    } else if (ease >= Ease::kElasticIn && ease <= Ease::kElasticInOut) {
      overshoot = std::max(overshoot, 0.4F * size_of(curve.values[key + 1] - curve.values[key]));
    }
  }
  return 2 * (furthest + overshoot);
}

float largest_key(const ScalarCurve& curve) {
  float largest = 0;
  for (const float value : curve.values) largest = std::max(largest, std::abs(value));
  return largest;
}

glm::vec3 largest_keys(const std::array<ScalarCurve, 3>& axes) {
  return {largest_key(axes[0]), largest_key(axes[1]), largest_key(axes[2])};
}

template <typename Value>
bool is_straight(const Curve<Value>& curve) {
  return std::ranges::all_of(curve.eases, [](Ease ease) { return ease <= Ease::kStepMidway; });
}

// In model space, with every joint at the largest offset and scale that it is given.
struct Extent {
  double own_scale = 1;
  double scale_above = 1;
  double length = 0;  // From the parent.
  double reach = 0;   // To the furthest point that the joint carries.
  double swing = 0;   // From the centre of its rotation to that point.
};

// With no clip, these are of the rest pose.
std::vector<Extent> extents_of(const Rig& rig, const BoundClip* clip, double skin_distance) {
  const std::span<const Joint> joints = rig.joints();
  std::vector<Extent> extents(joints.size(), {.reach = skin_distance});
  for (std::size_t index = 0; index < joints.size(); ++index) {
    const Joint& joint = joints[index];
    glm::vec3 offset = glm::abs(joint.rest.translation);
    glm::vec3 scale = glm::abs(joint.rest.scale);
    if (const JointCurves* curves = clip != nullptr ? clip->joint_curves(index) : nullptr) {
      offset = glm::max(offset, largest_keys(curves->translation));
      scale = glm::max(scale, largest_keys(curves->scale));
    }
    Extent& extent = extents[index];
    // A joint that is scaled away to hide it may be brought back by another clip.
    if (const float largest = std::max({scale.x, scale.y, scale.z}); largest > 1e-4F) {
      extent.own_scale = largest;
    }
    if (joint.parent != kNoParent) {
      const Extent& parent = extents[static_cast<std::size_t>(joint.parent)];
      extent.scale_above = std::min(parent.scale_above * parent.own_scale, kLargest);
    }
    extent.swing = extent.scale_above * extent.own_scale * glm::length(joint.post.translation);
    extent.length = extent.swing +
                    extent.scale_above * (glm::length(joint.pre.translation) + glm::length(offset));
  }
  for (std::size_t index = joints.size(); index-- > 0;) {
    Extent& extent = extents[index];
    extent.swing += extent.reach;
    if (joints[index].parent == kNoParent) continue;
    double& reach = extents[static_cast<std::size_t>(joints[index].parent)].reach;
    reach = std::max(reach, extent.length + extent.reach);
  }
  return extents;
}

// How many times larger than a 2 m rig this one is; at least 1.
double magnification_of(const Rig& rig) {
  double longest = kLongestChain;
  for (const Extent& extent : extents_of(rig, nullptr, 0))
    longest = std::max(longest, extent.reach);
  return longest / kLongestChain;
}

Channel with_curve(Channel channel, const ScalarCurve& curve) {
  channel.scalar = &curve;
  channel.noise = kRelativeNoise * largest_key(curve);
  channel.spread = spread_of(curve);
  channel.straight = is_straight(curve);
  return channel;
}

Channel with_curve(Channel channel, const RotationCurve& curve) {
  channel.rotation = &curve;
  channel.noise = kRelativeNoise;
  if (const auto* keys = std::get_if<QuatCurve>(&curve)) {
    channel.spread = 2 * spread_of_keys(*keys);  // A quaternion moves by half the angle.
    channel.straight = is_straight(*keys);
    return channel;
  }
  for (const ScalarCurve& angle : std::get<EulerCurve>(curve).angles) {
    channel.noise += kRelativeNoise * largest_key(angle);
    channel.spread += spread_of(angle);
  }
  channel.straight = false;
  return channel;
}

}  // namespace

float spread_of(const ScalarCurve& curve) {
  return spread_of_keys(curve);
}

std::vector<Channel> keyed_channels(const Rig& rig, const BoundClip& clip) {
  const std::size_t stride = rig.rest_pose().stride();
  const double magnification = magnification_of(rig);
  const std::vector<Extent> extents = extents_of(rig, &clip, kSkinDistance * magnification);
  const double tolerance = kBakeTolerance * magnification;
  std::vector<Channel> channels;
  for (std::size_t joint = 0; joint < extents.size(); ++joint) {
    const JointCurves* curves = clip.joint_curves(joint);
    if (curves == nullptr) continue;
    const auto add = [&](std::size_t row, double lever, const auto& curve) {
      channels.push_back(with_curve({.index = row * stride + joint,
                                     .joint = static_cast<int>(joint),
                                     .keyed_from = curves->keyed_from,
                                     .lever = lever / tolerance},
                                    curve));
    };
    const Extent& extent = extents[joint];
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const ScalarCurve& translation = curves->translation[axis];
      if (!translation.empty()) add(Pose::kTx + axis, extent.scale_above, translation);
      const ScalarCurve& scale = curves->scale[axis];
      if (!scale.empty()) add(Pose::kSx + axis, extent.swing / extent.own_scale, scale);
    }
    if (!std::holds_alternative<std::monostate>(curves->rotation)) {
      add(Pose::kQx, extent.swing, curves->rotation);
    }
  }
  for (std::size_t property = 0; property < rig.properties().size(); ++property) {
    if (const ScalarCurve* curve = clip.property_curve(property)) {
      const double lever = 1 / (kBakeTolerance * std::max(largest_key(*curve), 1e-3F));
      channels.push_back(
          with_curve({.index = Pose::kRowCount * stride + property, .lever = lever}, *curve));
    }
  }
  return channels;
}

}  // namespace posewire::anim
