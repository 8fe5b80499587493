#include "tests/support/people.h"

#include <functional>
#include <random>

#include "tests/support/random_anim.h"
#include "tests/support/require.h"

namespace posewire::test {
namespace {

constexpr float kAnkleHeight = 0.08F;

glm::quat about(int axis, float radians) {
  glm::vec3 direction(0);
  direction[axis] = 1;
  return glm::angleAxis(radians, direction);
}

class PersonMaker {
 public:
  explicit PersonMaker(const Build& build) : build_(build), random_(build.axes_seed) {
    joints_.push_back(
        {.name = "Armature",
         .rest = {.rotation = build.armature_turn, .scale = glm::vec3(build.armature_scale)}});
    limbs_.push_back({.axes = build.armature_turn});
    const auto& names = build.naming.joints;
    const float hips = kAnkleHeight + build.thigh + build.shin;
    int top = add(names[0], 0, {0, hips + 0.05F, 0},
                  [](float phase) { return about(1, 0.1F * std::sin(phase)); });
    for (int index = 1; index <= build.spine_joints; ++index) {
      const float share = static_cast<float>(index) / static_cast<float>(build.spine_joints);
      top = add(names[1] + (index > 1 ? std::to_string(index - 1) : ""), top,
                {0, hips + 0.05F + 0.35F * share, 0},
                [share](float /*phase*/) { return about(0, 0.4F * share); });
    }
    add(names[3], add(names[2], top, {0, hips + 0.55F, 0}, nullptr), {0, hips + 0.65F, 0},
        [](float phase) { return about(1, 0.5F * std::sin(phase)); });
    for (std::size_t side = 0; side < 2; ++side) {
      add_arm(side, top, hips + 0.5F);
      add_leg(side, hips);
    }
  }

  anim::Bundle finish(const std::string& name) const {
    const auto rig = std::make_shared<const anim::Rig>(require(anim::Rig::create(joints_)));
    anim::Clip clip{.duration = 1, .looped = true, .markers = {{"left", 0.25}}};
    for (std::size_t joint = 1; joint < joints_.size(); ++joint) {
      anim::QuatCurve keys;
      for (int frame = 0; frame <= kFrames; ++frame) {
        keys.times.push_back(static_cast<float>(frame) / kFrames);
        const auto parent = static_cast<std::size_t>(joints_[joint].parent);
        keys.values.push_back(glm::normalize(glm::conjugate(turn_of(parent, keys.times.back())) *
                                             turn_of(joint, keys.times.back())));
      }
      clip.joints.push_back({.joint = joints_[joint].name, .rotation = keys});
    }
    carry_hips(*rig, clip);
    return {.name = name,
            .rigs = {{"", rig}},
            .clips = {{"Walk", std::make_shared<const anim::Clip>(std::move(clip))}}};
  }

 private:
  static constexpr int kFrames = 30;
  using Motion = std::function<glm::quat(float phase)>;  // In model space, from the T-pose.

  struct Limb {
    glm::vec3 at{0};
    glm::quat axes = kNoRotation;  // In the T-pose.
    glm::quat resting = kNoRotation;
    Motion motion;
  };

  int add(const std::string& name, int parent, const glm::vec3& at, const Motion& motion,
          const glm::quat& resting = kNoRotation) {
    const Limb& above = limbs_[static_cast<std::size_t>(parent)];
    const Limb limb{at, build_.axes_seed != 0 ? random_rotation(random_, 3) : kNoRotation, resting,
                    motion ? motion : above.motion};
    joints_.push_back(
        {.name = name,
         .parent = parent,
         .rest = {
             glm::conjugate(above.axes) * (at - above.at) / build_.armature_scale,
             glm::normalize(glm::conjugate(above.resting * above.axes) * resting * limb.axes)}});
    limbs_.push_back(limb);
    return static_cast<int>(joints_.size()) - 1;
  }

  std::string sided(std::size_t part, std::size_t side) const {
    std::string name = build_.naming.joints[part];
    return name.replace(name.find('*'), 1, build_.naming.sides[side]);
  }

  void add_arm(std::size_t side, int chest, float height) {
    const float out = side == 0 ? 1 : -1;
    const glm::quat down = about(2, -out * build_.arms_down);
    const auto upper = [out](float phase) {
      return about(0, out * 0.6F * std::sin(phase)) * about(2, -out * 1.3F);
    };
    const auto lower = [=](float phase) {
      return upper(phase) * about(1, -out * (0.7F + 0.3F * std::cos(phase)));
    };
    int joint = add(sided(4, side), chest, {out * 0.04F, height, 0}, nullptr);
    joint = add(sided(5, side), joint, {out * 0.2F, height, 0}, upper, down);
    joint = add(sided(6, side), joint, {out * 0.48F, height, 0}, lower, down);
    add(
        sided(7, side), joint, {out * 0.74F, height, 0},
        [=](float phase) { return lower(phase) * about(0, std::sin(phase)); }, down);
  }

  void add_leg(std::size_t side, float hips) {
    const float out = side == 0 ? 1 : -1;
    const float x = out * build_.hip_width / 2;
    const auto thigh = [out](float phase) {
      return about(0, -0.1F - out * 0.4F * std::cos(phase));
    };
    const auto shin = [=](float phase) {
      return thigh(phase) * about(0, 0.2F + 0.9F * std::max(-out * std::sin(phase), 0.0F));
    };
    int joint = add(sided(8, side), 1, {x, hips, 0}, thigh);
    joint = add(sided(9, side), joint, {x, hips - build_.thigh, 0}, shin);
    joint = add(sided(10, side), joint, {x, kAnkleHeight, 0},
                [](float /*phase*/) { return kNoRotation; });
    feet_[side] = static_cast<std::size_t>(joint);
    add(sided(11, side), joint, {x, 0.02F, 0.14F}, nullptr);
  }

  glm::quat turn_of(std::size_t joint, float time) const {
    const Limb& limb = limbs_[joint];
    return (limb.motion ? limb.motion(time * glm::two_pi<float>()) : kNoRotation) * limb.axes;
  }

  void carry_hips(const anim::Rig& rig, anim::Clip& clip) const {
    std::array<anim::ScalarCurve, 3> axes;
    for (int frame = 0; frame <= kFrames; ++frame) {
      const float time = static_cast<float>(frame) / kFrames;
      const auto model = posed(rig, clip, time);
      const float lowest = std::min(model[feet_[0]].position.y, model[feet_[1]].position.y);
      const glm::vec3 at = glm::conjugate(build_.armature_turn) *
                           (limbs_[1].at + glm::vec3(0, kAnkleHeight - lowest, 1.2F * time)) /
                           build_.armature_scale;
      for (std::uint8_t axis = 0; axis < 3; ++axis) {
        axes[axis].times.push_back(time);
        axes[axis].values.push_back(at[axis]);
      }
    }
    clip.joints[0].translation = axes;
  }

  const Build& build_;
  std::mt19937 random_;
  std::vector<anim::Joint> joints_;
  std::vector<Limb> limbs_;
  std::array<std::size_t, 2> feet_{};
};

}  // namespace

anim::Bundle person(const std::string& name, const Build& build) {
  return PersonMaker(build).finish(name);
}

std::vector<anim::ModelJoint> posed(const anim::Rig& rig, const anim::Clip& clip, double time) {
  std::vector<anim::ModelJoint> model(rig.joints().size());
  anim::local_to_model(rig, anim::sample(clip, rig, time), model);
  return model;
}

}  // namespace posewire::test
