// Seeded rigs, poses and clips for property tests.
#pragma once

#include <cstddef>
#include <random>

#include "common/anim/data/clip.h"
#include "common/anim/data/pose.h"
#include "common/anim/data/rig.h"

namespace posewire::test {

struct RigOptions {
  std::size_t joints = 20;
  float reach = 1;  // The longest path from a root, in metres; so the rig spans twice this.
  bool pre_and_post = false;
  bool scale = false;
  bool properties = false;  // "visible" and "glow" on some joints, and one on a material.
};

struct ClipOptions {
  double duration = 1;
  std::size_t most_keys = 5;  // Of one curve.
  float keyed_share = 0.8F;   // The chance that a joint or property is keyed at all.
  float turn = 1;             // The furthest that a key is from the rest rotation, in radians.
  bool scale = false;
  bool eases = true;   // Every ease, and Euler curves. Otherwise all is linear.
  bool jumps = true;   // Steps, two keys at one time, and `keyed_from`.
  bool loops = false;  // Each curve ends where it starts, and the clip is looped.
};

float random_between(std::mt19937& random, float low, float high);

// About any axis, by at most `turn` radians.
glm::quat random_rotation(std::mt19937& random, float turn = glm::pi<float>());

// Joints are named "j0", "j1" and so on.
anim::Rig random_rig(std::mt19937& random, const RigOptions& options = {});

// Any rotations, and translations within 5 cm of rest; with `scale`, scales within 20% of it.
anim::Pose random_pose(std::mt19937& random, const anim::Rig& rig, bool scale = false);

// A valid clip that keys at least the first joint.
anim::Clip random_clip(std::mt19937& random, const anim::Rig& rig, const ClipOptions& options = {});

// The furthest apart, in model space, of any joint or any point 10 cm from it along its axes.
// Infinite if either pose has a number that is not finite.
float worst_distance(const anim::Rig& rig, const anim::Pose& first, const anim::Pose& second);

}  // namespace posewire::test
