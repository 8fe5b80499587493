// What the demo and the examples rely on in examples/assets.
#include <gmock/gmock.h>

#include <algorithm>
#include <string>
#include <vector>

#include "common/anim/eval/model_pose.h"
#include "server/content/formats/import.h"

namespace posewire {
namespace {

class Hero : public testing::Test {
 protected:
  const anim::Clip& clip(std::string_view name) const {
    const auto& clips = imported.bundle.clips;
    const auto found = std::ranges::find(clips, name, &anim::Bundle::NamedClip::name);
    return *clips.at(static_cast<std::size_t>(found - clips.begin())).clip;
  }

  anim::ModelJoint place(std::string_view joint, std::string_view action, double phase) const {
    std::vector<anim::ModelJoint> model(rig.joints().size());
    anim::local_to_model(rig, sample(clip(action), rig, phase * clip(action).duration), model);
    return model[*rig.require_joint(joint)];
  }

  // The height of the lowest corner of either foot.
  float clearance(std::string_view action, double phase) const {
    float lowest = 1e9;
    for (const char* name : {"LeftFoot", "RightFoot"}) {
      const anim::ModelJoint foot = place(name, action, phase);
      const glm::vec3 size = rig.joints()[*rig.require_joint(name)].box->size;
      const glm::vec3 up = glm::conjugate(foot.rotation) * glm::vec3(0, 1, 0);
      lowest = std::min(lowest, foot.position.y - glm::dot(glm::abs(up), size) / 2);
    }
    return lowest;
  }

  formats::Imported imported = *formats::import_file("examples/assets/hero.mc3.xml");
  const anim::Rig& rig = *imported.bundle.rigs.at(0).rig;
};

TEST_F(Hero, FeetStayOnOrAboveTheFloor) {
  EXPECT_THAT(imported.warnings, testing::IsEmpty());
  for (const auto& [name, action] : imported.bundle.clips) {
    EXPECT_NEAR(clearance(name, 0), 0, 0.006) << name;
    for (int step = 0; step <= 200; ++step)
      EXPECT_GT(clearance(name, step / 200.0), -0.005) << name;
  }
  EXPECT_GT(clearance("Run", 0.4), 0.05) << "a run has a flight phase";
  EXPECT_GT(clearance("Jump", 0.5), 0.4);
}

TEST_F(Hero, LoopsAreSeamless) {
  for (const char* name : {"Idle", "Walk", "Run"}) {
    EXPECT_TRUE(clip(name).looped);
    for (const anim::Joint& joint : rig.joints()) {
      EXPECT_LT(
          glm::distance(place(joint.name, name, 0).position, place(joint.name, name, 1).position),
          1e-4)
          << name << " " << joint.name;
    }
  }
}

TEST_F(Hero, GaitsStartOnTheLeftFootAtTheirStatedSpeeds) {
  const auto ground_speed = [&](std::string_view name, double from, double to) {
    return (place("LeftFoot", name, from).position.z - place("LeftFoot", name, to).position.z) /
           ((to - from) * clip(name).duration);
  };
  EXPECT_NEAR(ground_speed("Walk", 0.15, 0.3), 1.35, 0.02);
  EXPECT_NEAR(ground_speed("Run", 0.1, 0.15), 3.6, 0.1);
  for (const char* name : {"Walk", "Run"}) {
    EXPECT_GT(place("LeftFoot", name, 0).position.z, 0.2);
    EXPECT_GT(place("RightHand", name, 0).position.z, place("LeftHand", name, 0).position.z + 0.2);
  }
}

TEST_F(Hero, WaveKeysOnlyTheRightArm) {
  EXPECT_THAT(
      clip("Wave").joints,
      testing::Each(testing::Field(&anim::JointCurves::joint,
                                   testing::AnyOf("RightUpperArm", "RightLowerArm", "RightHand"))));
  EXPECT_GT(place("RightHand", "Wave", 0.5).position.y, 1.6);
}

TEST(Beacon, AnimatesVisibilityShapeAndColour) {
  const formats::Imported imported = *formats::import_file("examples/assets/beacon.mc3.xml");
  EXPECT_THAT(imported.warnings, testing::IsEmpty());
  const anim::Rig& rig = *imported.bundle.rigs.at(0).rig;
  const anim::Pose pose = sample(*imported.bundle.clips.at(0).clip, rig, 0.5);
  EXPECT_EQ(pose.properties()[rig.find_property("Flash", "visible").value()], 0);
  EXPECT_NEAR(pose.properties()[rig.find_property("Lamp", "deform.x").value()], 1.25, 1e-4);
  EXPECT_FLOAT_EQ(pose.properties()[rig.find_property("Lamp", "material.baseColor.g").value()],
                  0.375);
}

}  // namespace
}  // namespace posewire
