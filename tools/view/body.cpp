#include "tools/view/body.h"

#include <algorithm>
#include <utility>

#include "common/anim/data/joint_words.h"
#include "server/physics/settings.h"
#include "server/retarget/bones.h"

namespace posewire::view {
namespace {

using retarget::Bone;
using retarget::JointIndex;
using retarget::Part;
using retarget::Side;

std::vector<BodyPart> parts_of_flesh(const anim::Rig& rig) {
  constexpr float kRounding = 0.3F;  // Of a box's shortest side.
  std::vector<BodyPart> parts;
  for (std::size_t joint = 0; joint < rig.joints().size(); ++joint) {
    const std::optional<anim::Flesh>& flesh = rig.joints()[joint].flesh;
    if (!flesh) continue;
    const auto& [size, offset, radius, density] = *flesh;
    if (radius > 0)
      parts.push_back({joint, offset, glm::vec3(0, size.y, 0) + 2 * radius, radius});
    else
      parts.push_back({joint, offset, size, kRounding * std::min({size.x, size.y, size.z})});
  }
  return parts;
}

glm::vec3 unit_or(const glm::vec3& vector, const glm::vec3& fallback) {
  return glm::length(vector) > 1e-6F ? glm::normalize(vector) : fallback;
}

// Builds a wooden figure on the rest pose. Widths are in leg lengths, and are those of an adult.
class Mannequin {
 public:
  // The map must lack none of the bones that retargeting needs.
  Mannequin(const anim::Rig& rig, const retarget::Humanoid& map)
      : rig_(&rig), map_(&map), rest_(rig.joints().size()) {
    anim::local_to_model(rig, rig.rest_pose(), rest_);
    const glm::vec3 knee = at(Side::kLeft, Part::kLowerLeg);
    leg_ = glm::distance(at(Side::kLeft, Part::kUpperLeg), knee) +
           glm::distance(knee, at(Side::kLeft, Part::kFoot));
    left_ = unit_or(across(Part::kUpperLeg), {1, 0, 0});
    // Some captures rest with every bone along one axis, so the arms are no guide to the trunk.
    const JointIndex neck = map[Bone::kNeck];
    const glm::vec3 spine = at(map[Bone::kSpine].value_or(0));
    shoulders_ = between(Part::kUpperArm);
    if (neck && glm::distance(at(*neck), spine) < glm::distance(shoulders_, spine))
      shoulders_ = at(*neck);
    up_ = unit_or(shoulders_ - spine, {0, 1, 0});
  }

  std::vector<BodyPart> build() && {
    add_trunk();
    for (const Side side : retarget::kSides) {
      add_arm(side);
      add_leg(side);
    }
    return std::move(parts_);
  }

 private:
  glm::vec3 facing() const { return unit_or(glm::cross(left_, up_), {0, 0, 1}); }
  glm::vec3 at(std::size_t joint) const { return rest_[joint].position; }
  std::size_t joint_of(Side side, Part part) const { return map_->at(side, part).value_or(0); }
  glm::vec3 at(Side side, Part part) const { return at(joint_of(side, part)); }
  glm::vec3 across(Part part) const { return at(Side::kLeft, part) - at(Side::kRight, part); }
  glm::vec3 between(Part part) const { return at(Side::kRight, part) + across(part) / 2.0F; }

  // Around the segment between two places, with its ends rounded about them.
  void add(std::size_t joint, const glm::vec3& from, const glm::vec3& to, float width,
           float depth) {
    const glm::vec3 along = unit_or(to - from, up_);
    glm::vec3 front = glm::cross(left_, along);
    if (glm::length(front) < 0.2F) front = glm::cross(glm::cross(along, facing()), along);
    front = unit_or(front, facing());
    const glm::quat turn = glm::quat_cast(glm::mat3(glm::cross(along, front), along, front));

    const anim::ModelJoint& carrier = rest_[joint];
    const float scale = glm::length(carrier.basis[0]);
    const float radius = leg_ * std::min(width, depth) / 2;
    const glm::vec3 size(leg_ * width, glm::distance(from, to) + 2 * radius, leg_ * depth);
    const glm::vec3 centre = glm::inverse(carrier.basis) * ((from + to) / 2.0F - carrier.position);
    if (!in_range(centre) || !in_range(size / scale)) return;  // It is scaled to nothing.
    parts_.push_back(
        {joint, {centre, glm::conjugate(carrier.rotation) * turn}, size / scale, radius / scale});
  }

  // A capsule on each joint from one down to another, which may have twist joints between them.
  void add_limb(JointIndex top, JointIndex bottom, float width) {
    if (!top || !bottom) return;
    std::size_t above = *top;
    for (const std::size_t below : retarget::chain_between(*rig_, *top, *bottom)) {
      add(above, at(above), at(below), width, width);
      above = below;
    }
  }

  // A last joint has no child to reach, so it goes on the way that it was reached.
  void add_tip(std::size_t joint, const glm::vec3& from, float length, float width, float depth) {
    const glm::vec3 onward = leg_ * length * unit_or(at(joint) - from, up_);
    add(joint, at(joint), at(joint) + onward, width, depth);
  }

  void add_trunk() {
    const std::size_t hips = (*map_)[Bone::kHips].value_or(0);
    const float pelvis = std::max(glm::length(across(Part::kUpperLeg)) / leg_ + 0.15F, 0.33F);
    add(hips, between(Part::kUpperLeg) + 0.02F * leg_ * up_,
        between(Part::kUpperLeg) + 0.07F * leg_ * up_, pelvis, 0.23F);

    // The spine runs up to where the arms branch off, and widens on the way.
    const std::size_t arm = joint_of(Side::kLeft, Part::kUpperArm);
    const glm::vec3 top = shoulders_ - 0.06F * leg_ * up_;
    const auto height = [&](const glm::vec3& place) {
      return glm::dot(place - between(Part::kUpperLeg), up_) /
             glm::dot(top - between(Part::kUpperLeg), up_);
    };
    std::vector<std::size_t> spine;
    for (const std::size_t joint : retarget::chain_between(*rig_, hips, arm)) {
      if (anim::is_below(*rig_, joint_of(Side::kRight, Part::kUpperArm), joint) &&
          height(at(joint)) < 1)
        spine.push_back(joint);
    }
    const float chest = std::clamp(glm::length(across(Part::kUpperArm)) / leg_ - 0.04F, 0.3F, 0.5F);
    for (std::size_t index = 0; index < spine.size(); ++index) {
      const glm::vec3 end = index + 1 < spine.size() ? at(spine[index + 1]) : top;
      const float share = std::clamp(2 * height(end) - 1, 0.0F, 1.0F);
      add(spine[index], at(spine[index]), end, std::lerp(0.27F, chest, share),
          std::lerp(0.19F, 0.23F, share));
    }
    add_head(spine.empty() ? hips : spine.back(), top);
  }

  void add_head(std::size_t chest, const glm::vec3& shoulders) {
    const JointIndex head = (*map_)[Bone::kHead];
    if (!head) return;
    const JointIndex neck = (*map_)[Bone::kNeck];
    add(chest, shoulders, at(neck.value_or(*head)), 0.11F, 0.11F);
    add_limb(neck, head, 0.1F);
    const glm::vec3 base = at(*head) + 0.015F * leg_ * facing();
    add(*head, base + 0.05F * leg_ * up_, base + 0.12F * leg_ * up_, 0.19F, 0.215F);
  }

  void add_arm(Side side) {
    const JointIndex hand = map_->at(side, Part::kHand);
    add_limb(map_->at(side, Part::kShoulder), map_->at(side, Part::kUpperArm), 0.11F);
    add_limb(map_->at(side, Part::kUpperArm), map_->at(side, Part::kLowerArm), 0.105F);
    add_limb(map_->at(side, Part::kLowerArm), hand, 0.082F);
    int whole_fingers = 0;
    for (int finger = 0; finger < retarget::kFingers; ++finger) {
      const auto bone = [&](int segment) {
        return (*map_)[retarget::finger_bone(side, finger, segment)];
      };
      const JointIndex middle = bone(1);
      const JointIndex last = bone(2);
      if (!middle || !last) continue;
      ++whole_fingers;
      add_limb(hand, bone(0), 0.034F);
      add_limb(bone(0), last, 0.022F);
      add_tip(*last, at(*middle), 0.018F, 0.02F, 0.02F);
    }
    if (whole_fingers < 2)
      add_tip(joint_of(side, Part::kHand), at(side, Part::kLowerArm), 0.12F, 0.07F, 0.07F);
  }

  void add_leg(Side side) {
    const std::size_t foot = joint_of(side, Part::kFoot);
    add_limb(map_->at(side, Part::kUpperLeg), map_->at(side, Part::kLowerLeg), 0.16F);
    add_limb(map_->at(side, Part::kLowerLeg), foot, 0.115F);
    const JointIndex toes = map_->at(side, Part::kToes);
    const glm::vec3 ball = toes ? at(*toes) : at(foot) + leg_ * (0.17F * facing() - 0.05F * up_);
    add(foot, at(foot), ball, 0.1F, 0.075F);
  }

  const anim::Rig* rig_;
  const retarget::Humanoid* map_;
  std::vector<anim::ModelJoint> rest_;
  float leg_ = 1;
  glm::vec3 left_{0};
  glm::vec3 up_{0};
  glm::vec3 shoulders_{0};
  std::vector<BodyPart> parts_;
};

bool is_made_of_boxes(const anim::Rig& rig) {
  const auto boxes = std::ranges::count_if(
      rig.joints(), [](const anim::Joint& joint) { return joint.box.has_value(); });
  return 4 * boxes >= std::ssize(rig.joints());
}

}  // namespace

Body fit_body(const anim::Rig& rig) {
  Body body{parts_of_flesh(rig)};
  const anim::JointSet of_body = physics::body_joints(rig);
  for (std::size_t index = 0; index < rig.joints().size(); ++index) {
    const anim::Joint& joint = rig.joints()[index];
    body.controls[index] =
        !of_body[index] || (!joint.flesh && !joint.box && anim::is_control_name(joint.name));
  }
  if (!body.parts.empty() || is_made_of_boxes(rig)) return body;
  const retarget::Humanoid map = retarget::humanoid_of(rig);
  if (!map.missing().empty()) return body;
  body.parts = Mannequin(rig, map).build();
  body.controls |= ~rig.with_subtrees(anim::JointSet().set(map[Bone::kHips].value_or(0)));
  return body;
}

}  // namespace posewire::view
