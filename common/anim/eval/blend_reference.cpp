// The blending rules, one channel at a time, written to be read rather than to be fast.
#include <algorithm>
#include <optional>
#include <vector>

#include "common/anim/eval/blend.h"

namespace posewire::anim {
namespace {

template <typename Value>
struct Claim {
  Value value;
  float weight = 0;  // What its layer asks for, and later what it gets.
  Priority priority = Priority::kAction;
};

// Turns weights into shares, and returns what is left for the rest pose.
template <typename Value>
float share_budget(std::span<Claim<Value>> claims, Ties ties) {
  float left = 1;
  while (!claims.empty()) {
    std::size_t tied = 1;
    while (ties == Ties::kMix && tied < claims.size() &&
           claims[tied].priority == claims[0].priority) {
      ++tied;
    }
    float asked = 0;
    for (const Claim<Value>& claim : claims.first(tied)) asked += claim.weight;
    const float taken = std::min(asked, left);
    for (Claim<Value>& claim : claims.first(tied)) claim.weight = taken * (claim.weight / asked);
    left -= taken;
    claims = claims.subspan(tied);
  }
  return left;
}

float sum(std::span<const Claim<float>> claims) {
  float total = 0;
  for (const Claim<float>& claim : claims) total += claim.weight * claim.value;
  return total;
}

glm::quat sum(std::span<const Claim<glm::quat>> claims) {
  const glm::quat first = claims[0].value;
  glm::quat total(0, 0, 0, 0);
  for (const Claim<glm::quat>& claim : claims) {
    total += claim.value * (glm::dot(first, claim.value) < 0 ? -claim.weight : claim.weight);
  }
  // Two that are each half a turn from the first can cancel.
  return glm::normalize(glm::dot(total, total) > 1e-12F ? total : first);
}

float add(float value, float sampled, float base, float weight) {
  return value + weight * (sampled - base);
}

glm::quat add(const glm::quat& value, const glm::quat& sampled, const glm::quat& base,
              float weight) {
  glm::quat turn = glm::conjugate(base) * sampled;
  if (turn.w < 0) turn = -turn;
  // This is nlerp from the identity, in a form that a huge weight cannot cancel to zero.
  return glm::normalize(value * glm::normalize(kNoRotation + (turn - kNoRotation) * weight));
}

class ChannelBlender {
 public:
  ChannelBlender(std::span<const Layer> layers, Ties ties) : ties_(ties) {
    for (const Layer& layer : layers) {
      if (layer.weight > 0) (layer.additive_base != nullptr ? added_ : visited_).push_back(&layer);
    }
    std::ranges::sort(visited_, [](const Layer* first, const Layer* second) {
      return first->priority != second->priority ? first->priority > second->priority
                                                 : first > second;
    });
  }

  // `keyed(clip, time)` gives the channel's value, or nothing where the clip leaves it alone.
  // A channel that belongs to no joint has a negative `joint`, and is outside every mask.
  template <typename Value, typename Keyed>
  Value blend(const Value& rest, int joint, std::vector<Claim<Value>>& claims, Keyed keyed) const {
    const auto value_of = [&](const Layer& layer) -> std::optional<Value> {
      const bool allowed =
          layer.mask == nullptr || (joint >= 0 && (*layer.mask)[static_cast<std::size_t>(joint)]);
      return allowed ? keyed(*layer.clip, layer.time) : std::nullopt;
    };
    claims.clear();
    for (const Layer* layer : visited_) {
      if (const auto value = value_of(*layer)) {
        claims.push_back({*value, layer->weight, layer->priority});
      }
    }
    Value result = rest;
    if (!claims.empty()) {
      const float left = share_budget<Value>(claims, ties_);
      claims.push_back({rest, left});
      result = sum(claims);
    }
    for (const Layer* layer : added_) {
      if (const auto value = value_of(*layer)) {
        result = add(result, *value, keyed(*layer->additive_base, 0).value_or(rest), layer->weight);
      }
    }
    return result;
  }

 private:
  Ties ties_;
  std::vector<const Layer*> visited_;  // Highest priority first, then latest first.
  std::vector<const Layer*> added_;    // In play order.
};

const JointCurves* curves_at(const BoundClip& clip, std::size_t joint, float time) {
  const JointCurves* curves = clip.joint_curves(joint);
  return curves != nullptr && time >= curves->keyed_from ? curves : nullptr;
}

std::optional<float> value_at(const ScalarCurve* curve, float time) {
  if (curve == nullptr || curve->empty()) return std::nullopt;
  return sample(*curve, time);
}

}  // namespace

void blend_reference(const Rig& rig, std::span<const Layer> layers, Ties ties, Pose& out) {
  const ChannelBlender blender(layers, ties);
  std::vector<Claim<float>> scalars;
  std::vector<Claim<glm::quat>> rotations;

  for (std::size_t index = 0; index < rig.joints().size(); ++index) {
    const auto joint = static_cast<int>(index);
    const auto blend_axes = [&](glm::vec3 value, std::array<ScalarCurve, 3> JointCurves::* axes) {
      for (std::uint8_t axis = 0; axis < 3; ++axis) {
        const auto keyed = [&](const BoundClip& clip, float time) {
          const JointCurves* curves = curves_at(clip, index, time);
          return value_at(curves != nullptr ? &(curves->*axes)[axis] : nullptr, time);
        };
        value[axis] = blender.blend(value[axis], joint, scalars, keyed);
      }
      return value;
    };
    const auto keyed_rotation = [&](const BoundClip& clip, float time) {
      const JointCurves* curves = curves_at(clip, index, time);
      return curves != nullptr ? sample(curves->rotation, time) : std::nullopt;
    };
    const Trs& rest = rig.joints()[index].rest;
    out.set_joint(index, {blend_axes(rest.translation, &JointCurves::translation),
                          blender.blend(rest.rotation, joint, rotations, keyed_rotation),
                          blend_axes(rest.scale, &JointCurves::scale)});
  }

  for (std::size_t index = 0; index < rig.properties().size(); ++index) {
    const Property& property = rig.properties()[index];
    const auto keyed = [&](const BoundClip& clip, float time) {
      return value_at(clip.property_curve(index), time);
    };
    float value = blender.blend(property.rest, rig.layout().property_joints[index], scalars, keyed);
    if (property.name == kVisible) value = value >= 0.5F ? 1 : 0;
    out.properties()[index] = value;
  }
}

}  // namespace posewire::anim
