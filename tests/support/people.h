// Humanoid rigs made to order, with a walk whose every pose can be worked out.
#pragma once

#include <array>
#include <string>

#include "common/anim/data/bundle.h"
#include "common/anim/eval/model_pose.h"

namespace posewire::test {

// In the order: hips, spine, neck, head; then the left collarbone, upper arm, forearm, hand, thigh,
// shin, foot and toes, with "*" for the side's word.
struct Naming {
  std::array<std::string, 12> joints{"Hips",      "Spine", "Neck",     "Head",
                                     "*Shoulder", "*Arm",  "*ForeArm", "*Hand",
                                     "*UpLeg",    "*Leg",  "*Foot",    "*ToeBase"};
  std::array<std::string, 2> sides{"Left", "Right"};
};

struct Build {
  Naming naming;
  float thigh = 0.45F;
  float shin = 0.42F;
  float hip_width = 0.2F;
  int spine_joints = 3;  // After the first, they are numbered from 1.
  float arms_down = 0;   // In radians from a T-pose.
  // Of a joint "Armature" above the hips. The joints below are made to stand as they would without
  // it.
  glm::quat armature_turn = kNoRotation;
  float armature_scale = 1;
  unsigned axes_seed = 0;  // If not 0, each joint has axes of its own.
};

// It stands on the ground facing +Z, with its ankles 0.08 m up. Its clip "Walk" lasts 1 s, goes
// 1.2 m along Z with one foot flat on the ground at all times, and bends and twists every limb.
anim::Bundle person(const std::string& name, const Build& build = {});

std::vector<anim::ModelJoint> posed(const anim::Rig& rig, const anim::Clip& clip, double time);

}  // namespace posewire::test
