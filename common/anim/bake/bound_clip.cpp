#include "common/anim/bake/bound_clip.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/anim/bake/bake.h"
#include "common/base/error.h"
#include "common/base/text.h"

namespace posewire::anim {
namespace {

bool differ_visibly(const Pose& first, const Pose& second) {
  constexpr float kAmount = 0.01F;  // Metres, a scale or a property.
  constexpr float kRadians = 0.05F;
  for (std::size_t index = 0; index < first.joint_count(); ++index) {
    const Trs from = first.joint(index);
    const Trs to = second.joint(index);
    if (glm::distance(from.translation, to.translation) > kAmount ||
        glm::distance(from.scale, to.scale) > kAmount ||
        angle_between(from.rotation, to.rotation) > kRadians) {
      return true;
    }
  }
  return !std::ranges::equal(first.properties(), second.properties(),
                             [](float from, float to) { return std::abs(from - to) <= kAmount; });
}

Error matches_nothing(const Clip& clip) {
  if (clip.joints.empty() && clip.properties.empty()) return invalid("the clip animates nothing");
  return invalid("the clip matches no joint of the rig; it animates {}, for one",
                 quote(clip.joints.empty() ? clip.properties[0].target : clip.joints[0].joint));
}

}  // namespace

Result<std::shared_ptr<const BoundClip>> BoundClip::bind(const Rig& rig,
                                                         std::shared_ptr<const Clip> clip) {
  auto bound = std::make_shared<BoundClip>();
  bound->joints_.resize(rig.joints().size());
  bound->properties_.resize(rig.properties().size());
  bool matched = false;
  for (const JointCurves& curves : clip->joints) {
    if (const auto index = rig.find_joint(curves.joint)) {
      bound->joints_[*index] = &curves;
      matched = true;
    }
  }
  for (const PropertyCurve& keyed : clip->properties) {
    if (const auto index = rig.find_property(keyed.target, keyed.property)) {
      bound->properties_[*index] = &keyed.curve;
      matched = true;
    }
  }
  if (!matched) return matches_nothing(*clip);

  bound->jumps_at_wrap_ = differ_visibly(sample(*clip, rig, 0), sample(*clip, rig, clip->duration));
  bound->clip_ = std::move(clip);
  Result<BakedClip> baked = bake(rig, *bound);
  if (!baked) return baked.error();
  bound->baked_ = std::make_shared<const BakedClip>(*std::move(baked));
  return std::shared_ptr<const BoundClip>(std::move(bound));
}

std::size_t BoundClip::baked_bytes() const {
  return std::span(baked_->times).size_bytes() + std::span(baked_->sources).size_bytes() +
         std::span(baked_->keyed_from).size_bytes() + std::span(baked_->strips).size_bytes();
}

bool BoundClip::jumps_at_wrap() const {
  return jumps_at_wrap_;
}

}  // namespace posewire::anim
