// What a set can do to a clip.
#include <gmock/gmock.h>

#include "common/assets/assets.h"
#include "server/content/formats/import.h"
#include "server/retarget/bones.h"
#include "server/retarget/clip_edits.h"
#include "tests/support/files.h"
#include "tests/support/people.h"
#include "tests/support/require.h"
#include "tests/support/sets.h"
#include "tests/support/stage.h"

namespace posewire::retarget {
namespace {

using testing::HasSubstr;

anim::Clip prepared(const anim::Bundle& source, const std::string& entry) {
  return *test::require(test::import_set("s", source, R"("clips": {"new": )" + entry + "}"))
              .clips.back()
              .clip;
}

float body_x(const anim::Clip& clip, double time) {
  return sample(clip, *test::test_bundle().rigs[0].rig, time).joint(0).translation.x;
}

TEST(Preparation, KeepsARangeAndItsMarkers) {
  const anim::Clip clip = prepared(
      test::test_bundle(),
      R"({"clip": "marked", "from": 0.2, "to": 0.7, "markers": [{"name": "new", "time": 0.5}]})");
  EXPECT_NEAR(clip.duration, 0.5, 1e-9);
  EXPECT_NEAR(body_x(clip, 0), 0.2, 1e-6);
  EXPECT_NEAR(body_x(clip, 9), 0.7, 1e-6);
  ASSERT_EQ(clip.markers.size(), 2U);
  EXPECT_NEAR(clip.markers[0].time, 0.05, 1e-9);
  EXPECT_THAT(
      test::import_set("s", test::test_bundle(), R"("clips": {"ramp": {"from": 0.5, "to": 0.2}})")
          .error()
          .message,
      HasSubstr("clips.ramp.to: 0.2 is before the start, at 0.5 s"));
}

TEST(Preparation, TrimsALateStartAndClosesALoop) {
  const anim::Clip late{
      .duration = 1,
      .joints = {{"body", {anim::ScalarCurve{{0.25F, 0.5F, 0.75F, 1}, {1, 2, 3, 2}}}}}};
  EXPECT_EQ(first_key_time(late), 0.25);
  const anim::Clip clip = prepared(test::with_clip(test::test_bundle(), "ramp", late),
                                   R"({"clip": "ramp", "trim": true, "close_loop": true})");
  EXPECT_EQ(clip.duration, 1);
  for (const auto& [time, x] :
       {std::pair(0.0, 1.0F), {0.125, 1.5F}, {0.75, 2.0F}, {0.875, 1.5F}, {1.0, 1.0F}})
    EXPECT_EQ(body_x(clip, time), x);
}

TEST(Preparation, AClosedWalkGoesOnForward) {
  const anim::Bundle walker = test::person("a");
  EXPECT_FALSE(gap_in_loop(*walker.clips[0].clip));
  EXPECT_TRUE(gap_in_loop(prepared(walker, R"({"clip": "Walk", "to": 0.96667, "looped": false})")));
  const anim::Clip clip =
      prepared(walker, R"({"clip": "Walk", "to": 0.96667, "close_loop": true})");
  EXPECT_FALSE(gap_in_loop(clip));
  EXPECT_NEAR(clip.duration, 1, 1e-4);
  EXPECT_NEAR(test::posed(*walker.rigs[0].rig, clip, 1)[1].position.z, 1.2, 1e-3);
}

TEST(Preparation, CentersACaptureThatWasMadeAnywhereOnTheStage) {
  anim::Bundle walker = test::person("a", {.armature_scale = 0.01F, .axes_seed = 2});
  const anim::Clip straight = *walker.clips[0].clip;
  anim::Clip askew = straight;
  const glm::quat turn = glm::angleAxis(2.0F, glm::vec3(0, 1, 0));
  auto& [x, y, z] = askew.joints[0].translation;
  for (std::size_t key = 0; key < x.values.size(); ++key) {
    const glm::vec3 moved =
        turn * glm::vec3(x.values[key], 0, z.values[key]) + glm::vec3(300, 0, -100);
    x.values[key] = moved.x;
    z.values[key] = moved.z;
  }
  for (glm::quat& key : std::get<anim::QuatCurve>(askew.joints[0].rotation).values)
    key = turn * key;
  walker.clips[0].clip = std::make_shared<const anim::Clip>(askew);

  const anim::Rig& rig = *walker.rigs[0].rig;
  const anim::Clip clip = prepared(walker, R"({"clip": "Walk", "center": true})");
  for (const double time : {0.0, 0.31, 1.0})
    EXPECT_LT(glm::distance(test::posed(rig, clip, time).back().position,
                            test::posed(rig, straight, time).back().position),
              2e-3);
}

TEST(Preparation, ABoneThatDoesNotFitTheRestOfTheRigIsRefused) {
  const auto set =
      test::import_set("a", test::person("a"), R"("humanoid": {"leftFoot": "LeftHand"})");
  ASSERT_FALSE(set);
  EXPECT_THAT(set.error().message, HasSubstr("do not fit the rest of the rig"));
}

TEST(Preparation, MirrorsWhateverTheBonesAxes) {
  const anim::Bundle walker = test::person("a", {.arms_down = 0.5F, .axes_seed = 4});
  const anim::Rig& rig = *walker.rigs[0].rig;
  const anim::Clip clip = prepared(walker, R"({"clip": "Walk", "mirror": true})");
  const auto mirrored = test::posed(rig, clip, 0.2);
  const auto original = test::posed(rig, *walker.clips[0].clip, 0.2);
  for (const auto& [one, other] :
       {std::pair("LeftHand", "RightHand"), {"RightToeBase", "LeftToeBase"}, {"Head", "Head"}})
    EXPECT_LT(glm::distance(mirrored[*rig.find_joint(one)].position,
                            original[*rig.find_joint(other)].position * glm::vec3(-1, 1, 1)),
              1e-3)
        << one;
  EXPECT_EQ(clip.markers.at(0).name, "right");
}

TEST(Preparation, NamesTheRootJoint) {
  EXPECT_EQ(test::require(wire::decode_clip(wire::encode(prepared(
                              test::test_bundle(), R"({"clip": "ramp", "root_joint": "arm"})"))))
                .root_joint,
            "arm");
  EXPECT_THAT(
      test::import_set("s", test::test_bundle(), R"("clips": {"ramp": {"root_joint": "amr"}})")
          .error()
          .message,
      HasSubstr("clips.ramp.root_joint: unknown joint 'amr'"));
}

TEST(Preparation, RetargetsAFileByTheBonesThatTheSetNames) {
  // On its side and with a foreign word for the foot, so neither names nor shape will do.
  test::Build odd{.thigh = 0.3F};
  odd.naming.joints[10] = "*Pied";
  anim::Bundle hero = test::person("hero", odd);
  std::vector<anim::Joint> joints(hero.rigs[0].rig->joints().begin(),
                                  hero.rigs[0].rig->joints().end());
  joints[0].rest.rotation = glm::angleAxis(glm::half_pi<float>(), glm::vec3(1, 0, 0));
  hero = {.rigs = {{"", std::make_shared<anim::Rig>(test::require(anim::Rig::create(joints)))}}};
  const test::ScratchFolder folder;
  folder.write("hero.pwb", text_of(wire::encode(hero)));
  test::Build other;
  for (std::string& name : other.naming.joints) name.insert(0, "CC_Base_");
  folder.write("walk.pwb", text_of(wire::encode(test::person("walk", other))));
  const auto read = [&](const std::string& bones) {
    return formats::import_file(
        folder.write("s.json", R"({"posewire": 1, "source": {"path": "hero.pwb"}, )" + bones +
                                   R"("clips": {"Go": {"path": "walk.pwb"}}})"));
  };

  EXPECT_THAT(read("").error().message,
              HasSubstr("clips.Go: the rigs share too few joint names, and the target rig lacks "
                        "the humanoid bones leftFoot, rightFoot"));
  EXPECT_THAT(read(R"("humanoid": {"leftFot": "LeftPied"},)").error().message,
              HasSubstr("did you mean 'leftFoot'"));
  EXPECT_THAT(read(R"("humanoid": {"hips": "Head", "leftFoot": "LeftPied"},)").error().message,
              HasSubstr("leftFoot cannot be 'LeftPied'"));
  const anim::Bundle set =
      test::require(read(R"("humanoid": {"leftFoot": "LeftPied", "rightFoot": "RightPied"},)"))
          .bundle;
  EXPECT_TRUE(humanoid_of(*set.rigs[0].rig).missing().empty());
  EXPECT_EQ(set.clips.at(0).clip->joints.size(), 22U);
}

}  // namespace
}  // namespace posewire::retarget
