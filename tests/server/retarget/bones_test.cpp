// Finding a humanoid's bones.
#include <gmock/gmock.h>

#include "server/retarget/bones.h"
#include "server/retarget/joint_names.h"
#include "tests/support/people.h"
#include "tests/support/require.h"

namespace posewire::retarget {
namespace {

void expect_all_found(const anim::Rig& rig, const std::string& convention) {
  const Humanoid map = humanoid_of(rig);
  // As tests/support/people.cpp numbers them.
  const std::vector<std::pair<std::string, std::size_t>> expected{
      {"hips", 1},      {"spine", 2},          {"upperChest", 4},    {"neck", 5},
      {"head", 6},      {"leftShoulder", 7},   {"leftUpperArm", 8},  {"leftLowerArm", 9},
      {"leftHand", 10}, {"leftUpperLeg", 11},  {"leftLowerLeg", 12}, {"leftFoot", 13},
      {"leftToes", 14}, {"rightUpperArm", 16}, {"rightFoot", 21}};
  for (const auto& [bone, joint] : expected)
    EXPECT_EQ(map[*find_bone(bone)], joint) << convention << ": " << bone;
}

TEST(Bones, AreFoundUnderEachToolsNames) {
  const std::vector<test::Naming> namings{
      {},
      {{"mixamorig7:Hips", "mixamorig7:Spine", "mixamorig7:Neck", "mixamorig7:Head",
        "mixamorig7:*Shoulder", "mixamorig7:*Arm", "mixamorig7:*ForeArm", "mixamorig7:*Hand",
        "mixamorig7:*UpLeg", "mixamorig7:*Leg", "mixamorig7:*Foot", "mixamorig7:*ToeBase"}},
      {{"pelvis", "spine_0", "neck_01", "head", "clavicle_*", "upperarm_*", "lowerarm_*", "hand_*",
        "thigh_*", "calf_*", "foot_*", "ball_*"},
       {"l", "r"}},
      {{"DEF-spine", "DEF-spine.00", "DEF-spine.004", "DEF-spine.006", "DEF-shoulder.*",
        "DEF-upper_arm.*", "DEF-forearm.*", "DEF-hand.*", "DEF-thigh.*", "DEF-shin.*", "DEF-foot.*",
        "DEF-toe.*"},
       {"L", "R"}},
      {{"Bip01 Pelvis", "Bip01 Spine", "Bip01 Neck", "Bip01 Head", "Bip01 * Clavicle",
        "Bip01 * UpperArm", "Bip01 * Forearm", "Bip01 * Hand", "Bip01 * Thigh", "Bip01 * Calf",
        "Bip01 * Foot", "Bip01 * Toe0"},
       {"L", "R"}},
      {{"Hips", "Ab", "Neck", "Head", "*Collar", "*Shoulder", "*Elbow", "*Wrist", "*Hip", "*Knee",
        "*Ankle", "*Toes"}},
      {{"root", "lowerback", "lowerneck", "head", "*clavicle", "*humerus", "*radius", "*hand",
        "*femur", "*tibia", "*foot", "*toes"},
       {"l", "r"}},
      {{"a", "b", "c", "d", "e*", "f*", "g*", "h*", "i*", "j*", "k*", "m*"},
       {"0", "1"}}};  // By shape.
  for (const test::Naming& naming : namings)
    expect_all_found(*test::person("p", {.naming = naming, .arms_down = 0.7F}).rigs[0].rig,
                     naming.joints[5]);
}

TEST(Bones, AreNotFoundOnFourLegs) {
  std::vector<anim::Joint> joints{{.name = "a", .rest = {{0, 1, 0}}},
                                  {.name = "b", .parent = 0, .rest = {{0, 0.1F, 1}}}};
  for (int leg = 0; leg < 4; ++leg) {
    for (int bone = 0; bone < 3; ++bone) {
      joints.push_back({.name = std::to_string(joints.size()),
                        .parent = bone == 0 ? leg / 2 : static_cast<int>(joints.size()) - 1,
                        .rest = {bone == 0 ? glm::vec3(leg % 2 == 0 ? 0.2F : -0.2F, 0, 0)
                                           : glm::vec3(0, -0.5F, 0)}});
    }
  }
  EXPECT_EQ(humanoid_of(test::require(anim::Rig::create(joints))).size(), 0U);
}

TEST(Bones, NamesAreMirroredWordByWord) {
  EXPECT_EQ(mirrored_name("mixamorig:LeftHandRing1"), "mixamorig:RightHandRing1");
  EXPECT_EQ(mirrored_name("DEF-lower_leg.R.001"), "DEF-lower_leg.L.001");
  EXPECT_EQ(mirrored_name("rfemur"), "lfemur");
  EXPECT_EQ(mirrored_name("bright lamp"), "bright lamp");
}

}  // namespace
}  // namespace posewire::retarget
