#include "tests/support/random_anim.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "common/anim/eval/model_pose.h"

namespace posewire::test {
namespace {

using anim::Ease;

bool chance(std::mt19937& random, float share) {
  return random_between(random, 0, 1) < share;
}

glm::vec3 random_vector(std::mt19937& random, float low, float high) {
  return {random_between(random, low, high), random_between(random, low, high),
          random_between(random, low, high)};
}

glm::vec3 random_direction(std::mt19937& random) {
  const float height = random_between(random, -1, 1);
  const float around = random_between(random, 0, glm::two_pi<float>());
  const float radius = std::sqrt(1 - height * height);
  return {radius * std::cos(around), height, radius * std::sin(around)};
}

float reach_of(const std::vector<anim::Joint>& joints) {
  std::vector<float> reaches;
  reaches.reserve(joints.size());
  for (const anim::Joint& joint : joints) {
    const float above = joint.parent < 0 ? 0 : reaches[static_cast<std::size_t>(joint.parent)];
    reaches.push_back(above + glm::length(joint.pre.translation) +
                      glm::length(joint.rest.translation) + glm::length(joint.post.translation));
  }
  return std::ranges::max(reaches);
}

class ClipMaker {
 public:
  ClipMaker(std::mt19937& random, const ClipOptions& options)
      : random_(random), options_(options), duration_(static_cast<float>(options.duration)) {}

  anim::JointCurves joint(const anim::Joint& joint, bool must_turn) {
    anim::JointCurves curves{.joint = joint.name};
    for (std::uint8_t axis = 0; axis < 3; ++axis) {
      if (chance(random_, 0.3F)) {
        curves.translation[axis] = scalar(joint.rest.translation[axis], 0.05F);
      }
      if (options_.scale && chance(random_, 0.3F)) {
        curves.scale[axis] = scalar(joint.rest.scale[axis], 0.1F);
      }
    }
    if (options_.eases && chance(random_, 0.25F)) {
      curves.rotation = angles(joint.rest.rotation);
    } else if (must_turn || chance(random_, 0.9F)) {
      curves.rotation = quaternions(joint.rest.rotation);
    }
    if (options_.jumps && !options_.loops && chance(random_, 0.15F)) {
      curves.keyed_from = random_between(random_, 0, duration_);
    }
    return curves;
  }

  anim::ScalarCurve scalar(float centre, float spread) {
    auto curve = keys<float>([&] { return centre + random_between(random_, -spread, spread); });
    // Handles this short never fold time back.
    const float span = duration_ / static_cast<float>(8 * curve.times.size());
    for (anim::Handles<float>& handles : curve.handles) {
      handles = {random_between(random_, -spread, spread) / 2,
                 random_between(random_, -spread, spread) / 2, -span, span};
    }
    return curve;
  }

 private:
  anim::QuatCurve quaternions(const glm::quat& rest) {
    auto curve = keys<glm::quat>([&] { return rest * random_rotation(random_, options_.turn); });
    for (anim::Handles<glm::quat>& handles : curve.handles) {
      handles.in = random_rotation(random_) * (options_.turn / 4);
      handles.out = random_rotation(random_) * (options_.turn / 4);
    }
    // A sign means nothing to a rotation, but a spline through opposite ones passes near zero.
    if (std::ranges::count(curve.eases, Ease::kHermite) == 0) {
      for (glm::quat& value : curve.values) value *= chance(random_, 0.3F) ? -1.0F : 1.0F;
    }
    return curve;
  }

  anim::EulerCurve angles(const glm::quat& rest) {
    anim::EulerCurve curve;
    // glm's angles are for the product Z Y X. Any other order suits a joint with no rest rotation.
    curve.order = {2, 1, 0};
    if (rest == kNoRotation) std::shuffle(curve.order.begin(), curve.order.end(), random_);
    const glm::vec3 centre = glm::eulerAngles(rest);
    for (std::uint8_t axis = 0; axis < 3; ++axis) {
      curve.angles[axis] = scalar(centre[axis], options_.turn / 3);
    }
    return curve;
  }

  template <typename Value, typename MakeValue>
  anim::Curve<Value> keys(MakeValue make_value) {
    anim::Curve<Value> curve;
    const std::size_t count = 1 + random_() % options_.most_keys;
    for (std::size_t key = 0; key < count; ++key) {
      const float slot = static_cast<float>(key) + random_between(random_, -0.25F, 0.25F);
      const bool at_end = key == 0 || key + 1 == count;
      const float place = at_end && options_.loops ? static_cast<float>(key) : slot;
      float time = duration_ * place / static_cast<float>(std::max<std::size_t>(count - 1, 1));
      if (options_.jumps && !at_end && chance(random_, 0.1F)) time = curve.times.back();
      curve.times.push_back(time);
      curve.values.push_back(make_value());
      if (options_.eases) curve.eases.push_back(ease(std::is_same_v<Value, float>));
    }
    if (options_.loops) curve.values.back() = curve.values.front();
    if (options_.eases) curve.handles.resize(count);
    return curve;
  }

  Ease ease(bool is_scalar) {
    const auto ease =
        static_cast<Ease>(random_() % (static_cast<unsigned>(Ease::kBounceInOut) + 1));
    const bool steps =
        ease == Ease::kStep || ease == Ease::kStepAtOnce || ease == Ease::kStepMidway;
    if (steps && !options_.jumps) return Ease::kLinear;
    return ease == Ease::kBezier && !is_scalar ? Ease::kHermite : ease;
  }

  std::mt19937& random_;
  ClipOptions options_;
  float duration_;
};

}  // namespace

float random_between(std::mt19937& random, float low, float high) {
  // The standard distributions differ from one library to the next.
  return low + (high - low) * static_cast<float>(random() >> 8) * 0x1p-24F;
}

glm::quat random_rotation(std::mt19937& random, float turn) {
  const glm::vec3 axis = random_direction(random);
  return glm::angleAxis(random_between(random, 0, turn), axis);
}

anim::Rig random_rig(std::mt19937& random, const RigOptions& options) {
  std::vector<anim::Joint> joints(options.joints);
  std::vector<anim::Property> properties;
  for (std::size_t index = 0; index < joints.size(); ++index) {
    anim::Joint& joint = joints[index];
    joint.name = fmt::format("j{}", index);
    if (index > 0) {
      joint.parent = static_cast<int>(chance(random, 0.7F) ? index - 1 : random() % index);
    }
    joint.rest.translation = random_direction(random);
    joint.rest.translation *= random_between(random, 0.2F, 1);
    if (chance(random, 0.7F)) joint.rest.rotation = random_rotation(random);
    if (options.scale && chance(random, 0.4F)) joint.rest.scale = random_vector(random, 0.8F, 1.2F);
    if (options.pre_and_post) {
      joint.pre = {random_vector(random, -0.3F, 0.3F), random_rotation(random)};
      joint.post = {random_vector(random, -0.3F, 0.3F), random_rotation(random)};
    }
    if (options.properties && index % 3 == 0) {
      properties.push_back({joint.name, std::string(anim::kVisible), 1});
      properties.push_back({joint.name, "glow", random_between(random, 0, 1)});
    }
  }
  if (options.properties) properties.push_back({"paint", "material.roughness", 0.5F});
  const float shrink = options.reach / reach_of(joints);
  for (anim::Joint& joint : joints) {
    joint.rest.translation *= shrink;
    joint.pre.translation *= shrink;
    joint.post.translation *= shrink;
  }
  return *anim::Rig::create(std::move(joints), std::move(properties));
}

anim::Pose random_pose(std::mt19937& random, const anim::Rig& rig, bool scale) {
  anim::Pose pose = rig.rest_pose();
  for (std::size_t index = 0; index < pose.joint_count(); ++index) {
    Trs transform = pose.joint(index);
    transform.rotation = random_rotation(random);
    transform.translation += random_vector(random, -0.028F, 0.028F);
    if (scale) transform.scale *= random_vector(random, 0.8F, 1.2F);
    pose.set_joint(index, transform);
  }
  for (std::size_t index = 0; index < rig.properties().size(); ++index) {
    const float value = random_between(random, 0, 1);
    const bool is_visible = rig.properties()[index].name == anim::kVisible;
    pose.properties()[index] = is_visible ? std::round(value) : value;
  }
  return pose;
}

anim::Clip random_clip(std::mt19937& random, const anim::Rig& rig, const ClipOptions& options) {
  anim::Clip clip{.duration = options.duration, .looped = options.loops};
  ClipMaker maker(random, options);
  for (const anim::Joint& joint : rig.joints()) {
    if (clip.joints.empty() || chance(random, options.keyed_share)) {
      clip.joints.push_back(maker.joint(joint, clip.joints.empty()));
    }
  }
  for (const anim::Property& property : rig.properties()) {
    if (chance(random, options.keyed_share)) {
      clip.properties.push_back({property.target, property.name, maker.scalar(0.5F, 0.5F)});
    }
  }
  return clip;
}

float worst_distance(const anim::Rig& rig, const anim::Pose& first, const anim::Pose& second) {
  std::vector<anim::ModelJoint> firsts(rig.joints().size());
  std::vector<anim::ModelJoint> seconds(rig.joints().size());
  anim::local_to_model(rig, first, firsts);
  anim::local_to_model(rig, second, seconds);
  float worst = 0;
  for (std::size_t index = 0; index < firsts.size(); ++index) {
    const glm::vec3 apart = firsts[index].position - seconds[index].position;
    const glm::mat3 turned = firsts[index].basis - seconds[index].basis;
    for (int axis = 0; axis < 3; ++axis) {
      // Under a scale of 100 the point is still 10 cm away, and not 10 m.
      const float stretch = std::max(glm::length(firsts[index].basis[axis]), 1.0F);
      for (const float along : {-0.1F, 0.1F}) {
        const float distance = glm::length(apart + turned[axis] * (along / stretch));
        if (!std::isfinite(distance)) return std::numeric_limits<float>::infinity();
        worst = std::max(worst, distance);
      }
    }
  }
  return worst;
}

}  // namespace posewire::test
