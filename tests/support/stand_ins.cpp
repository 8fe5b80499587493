#include "tests/support/stand_ins.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "tests/support/random_anim.h"

namespace posewire::test {
namespace {

struct Motion {
  float seconds = 0;
  int keys = 0;
  std::size_t moving_joints = 0;  // In real clips the rest, such as fingers, mostly hold still.
  float swing = 0;                // In radians, of the lowest harmonic about each axis.
  float noise = 0;                // In radians, added to each key.
};

// A joint's angle about one axis over a loop. Harmonics fall off with the square of their
// frequency, which makes the motion smooth but not trivial to predict.
class Sway {
 public:
  Sway(std::mt19937& random, float swing) {
    for (Harmonic& harmonic : harmonics_)
      harmonic = {random_between(random, 0, swing),
                  random_between(random, 0, glm::two_pi<float>())};
  }

  float at(float share_of_loop) const {
    float angle = 0;
    float cycles = 1;
    for (const auto& [amplitude, phase] : harmonics_) {
      angle += amplitude / (cycles * cycles) *
               std::sin(glm::two_pi<float>() * cycles * share_of_loop + phase);
      ++cycles;
    }
    return angle;
  }

 private:
  struct Harmonic {
    float amplitude = 0;
    float phase = 0;
  };
  std::array<Harmonic, 8> harmonics_;
};

std::shared_ptr<const anim::Clip> swaying_clip(std::mt19937& random, const anim::Rig& rig,
                                               const Motion& motion) {
  anim::Clip clip{.duration = motion.seconds, .looped = true};
  for (const anim::Joint& joint : rig.joints().first(motion.moving_joints)) {
    const std::array axes{Sway(random, motion.swing), Sway(random, motion.swing),
                          Sway(random, motion.swing)};
    anim::QuatCurve curve;
    for (int key = 0; key <= motion.keys; ++key) {
      const float share = static_cast<float>(key) / static_cast<float>(motion.keys);
      const glm::quat turn(glm::vec3(axes[0].at(share), axes[1].at(share), axes[2].at(share)));
      curve.times.push_back(share * motion.seconds);
      curve.values.push_back(joint.rest.rotation * turn * random_rotation(random, motion.noise));
    }
    clip.joints.push_back({.joint = joint.name, .rotation = std::move(curve)});
  }
  return std::make_shared<const anim::Clip>(std::move(clip));
}

anim::Bundle::NamedRig stand_in_rig(std::mt19937& random, std::size_t joints) {
  return {"", std::make_shared<const anim::Rig>(random_rig(random, {.joints = joints}))};
}

}  // namespace

std::vector<anim::Bundle> stand_in_takes() {
  constexpr Motion kCaptured{
      .seconds = 2, .keys = 240, .moving_joints = 20, .swing = 0.4F, .noise = 0.003F};
  std::mt19937 random(1);
  const anim::Bundle::NamedRig rig = stand_in_rig(random, 31);
  std::vector<anim::Bundle> takes(19);
  for (std::size_t index = 0; index < takes.size(); ++index) {
    takes[index] = {.name = fmt::format("take{}", index),
                    .rigs = {rig},
                    .clips = {{"", swaying_clip(random, *rig.rig, kCaptured)}}};
  }
  return takes;
}

anim::Bundle stand_in_humanoid() {
  constexpr Motion kKeyed{.seconds = 2, .keys = 60, .moving_joints = 18, .swing = 0.3F};
  std::mt19937 random(2);
  anim::Bundle bundle{.name = "man", .rigs = {stand_in_rig(random, 54)}};
  for (int index = 0; index < 12; ++index) {
    bundle.clips.push_back(
        {fmt::format("{}_Loop", index), swaying_clip(random, *bundle.rigs[0].rig, kKeyed)});
  }
  return bundle;
}

}  // namespace posewire::test
