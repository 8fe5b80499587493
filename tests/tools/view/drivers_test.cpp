#include "tools/view/drivers.h"

#include <random>

#include "tests/support/random_anim.h"
#include "tests/support/stage.h"

namespace posewire::view {
namespace {

// The joint's x, if it were made of these shares of the clips.
float x_from(std::span<const Driver> drivers, std::span<const Influence> influences,
             const std::string& joint) {
  float x = 0;
  for (const Driver& driver : drivers) {
    const Influence& influence = influences[driver.influence];
    const auto curves = std::ranges::find(influence.clip->joints, joint, &anim::JointCurves::joint);
    const auto x_at = [&](float time) { return anim::sample(*curves, time, {}).translation.x; };
    x += driver.translation * (x_at(influence.time) - (influence.additive ? x_at(0) : 0));
    EXPECT_LT(driver.rotation, 0) << "no clip here keys a rotation";
  }
  return x;
}

TEST(Drivers, AddUpToThePoseThatTheRoomBlends) {
  const std::vector<std::string> clips{"t/ten", "t/twenty", "t/forty", "t/long", "t/arm"};
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    const Ties ties = round % 2 == 0 ? Ties::kLatest : Ties::kMix;
    test::Stage stage(20, {.character = "c", .rig = "t", .ties = ties});
    for (int track = 0; track <= round % 7; ++track) {
      Play play{.clip = clips[random() % clips.size()],
                .track = std::to_string(track),
                .weight = random() % 8 == 0 ? 0 : test::random_between(random, 0, 1.2F),
                .priority = static_cast<Priority>(random() % 3),
                .additive = random() % 4 == 0};
      if (random() % 3 == 0) play.mask = {"hand"};
      stage.apply(play);
    }
    const anim::Pose pose = stage.pose_at(0.5);
    const anim::Rig& rig = stage.character().rig();
    const RoomTime time(from_seconds(0.5));
    const std::vector<Influence> influences = influences_at(stage.character().timeline(), time);
    const auto drivers = find_drivers(rig, influences, ties);
    for (std::size_t joint = 0; joint < drivers.size(); ++joint) {
      ASSERT_NEAR(x_from(drivers[joint], influences, rig.joints()[joint].name),
                  pose.joint(joint).translation.x, 1e-3)
          << "round " << round << ", joint " << joint;
    }
  }
}

TEST(Drivers, TellAJointThatAnOutsidePoseMoves) {
  test::Stage stage;
  stage.apply(Play{.clip = "t/swing"});
  stage.apply(SetPose{.joints = {{"hand", Vec3{0.01F, 1, 0}}}});
  const anim::Pose pose = stage.pose_at(0.3);
  const room::Character& character = stage.character();
  EXPECT_EQ(find_overridden(character.rig(), character.timeline(), RoomTime(from_seconds(0.3)),
                            Ties::kLatest, pose),
            anim::JointSet().set(2));
}

}  // namespace
}  // namespace posewire::view
