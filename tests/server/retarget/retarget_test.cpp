#include <gmock/gmock.h>

#include "common/anim/bake/conform.h"
#include "common/anim/bake/root_motion.h"
#include "common/anim/eval/blend.h"
#include "server/content/formats/import.h"
#include "server/retarget/calibration.h"
#include "server/retarget/fit.h"
#include "server/retarget/retarget.h"
#include "tests/support/files.h"
#include "tests/support/people.h"
#include "tests/support/require.h"

namespace posewire::retarget {
namespace {

using testing::HasSubstr;

const anim::Rig& rig_of(const anim::Bundle& bundle) {
  return *bundle.rigs.at(0).rig;
}

Result<Retargeted> carried(const anim::Bundle& from, const anim::Bundle& to) {
  return retarget({rig_of(from), from.clips.at(0).clip}, {rig_of(to), nullptr});
}

test::Build stocky() {
  return {.naming = {{"pelvis", "spine_0", "neck", "head", "clavicle_*", "upperarm_*", "lowerarm_*",
                      "hand_*", "thigh_*", "calf_*", "foot_*", "ball_*"},
                     {"l", "r"}},
          .thigh = 0.25F,
          .shin = 0.15F,
          .hip_width = 0.3F,
          .spine_joints = 2,
          .arms_down = 0.8F,
          .armature_turn = glm::angleAxis(glm::half_pi<float>(), glm::vec3(1, 0, 0)),
          .armature_scale = 0.01F,
          .axes_seed = 3};
}

struct Errors {
  float degrees = 0;  // Of a limb's bones.
  float stretch = 0;  // Of their lengths, as a share.
  float footing = 0;  // Of a planted foot, in legs.
  int planted = 0;
};

// `to_target` turns the source's model space into the target's, in which Y is up.
Errors errors_of(const anim::Bundle& from, const anim::Bundle& to,
                 const glm::quat& to_target = kNoRotation) {
  const auto clip = test::require(carried(from, to)).clip;
  const Humanoid theirs = humanoid_of(rig_of(from));
  const Humanoid ours = humanoid_of(rig_of(to));
  const auto rest = test::posed(rig_of(to), {}, 0);
  const auto bone = [](const auto& model, const Humanoid& map, Side side, Part part) {
    return model[*map.at(side, static_cast<Part>(static_cast<int>(part) + 1))].position -
           model[*map.at(side, part)].position;
  };
  const auto leg = [&](const auto& model, const Humanoid& map) {
    return glm::length(bone(model, map, Side::kLeft, Part::kUpperLeg)) +
           glm::length(bone(model, map, Side::kLeft, Part::kLowerLeg));
  };
  Errors errors;
  std::vector<std::pair<float, float>>
      feet;  // The height of the source's toes, and of the target's sole.
  for (int step = 1; step <= 60; ++step) {
    const auto source = test::posed(rig_of(from), *from.clips[0].clip, clip->duration * step / 60);
    const auto target = test::posed(rig_of(to), *clip, clip->duration * step / 60);
    for (const Side side : kSides) {
      for (const Part part : {Part::kUpperArm, Part::kLowerArm, Part::kUpperLeg, Part::kLowerLeg}) {
        const glm::vec3 made = bone(target, ours, side, part);
        const float cosine = glm::dot(glm::normalize(made),
                                      glm::normalize(to_target * bone(source, theirs, side, part)));
        errors.degrees = std::max(errors.degrees, glm::degrees(std::acos(std::min(cosine, 1.0F))));
        errors.stretch =
            std::max(errors.stretch,
                     std::abs(glm::length(made) / glm::length(bone(rest, ours, side, part)) - 1));
      }
      const auto lift = [&](Part part) {
        return target[*ours.at(side, part)].position.y - rest[*ours.at(side, part)].position.y;
      };
      feet.emplace_back(
          (to_target * source[*theirs.at(side, Part::kToes)].position).y / leg(source, theirs),
          std::min(lift(Part::kFoot), lift(Part::kToes)) / leg(rest, ours));
    }
  }
  std::ranges::sort(feet);
  for (const auto& [toes, sole] : feet) {
    if (toes > feet[3].first + 0.02F) break;  // The very lowest may be glitches.
    errors.footing = std::max(errors.footing, std::abs(sole));
    ++errors.planted;
  }
  return errors;
}

void expect_faithful(const Errors& errors) {
  EXPECT_LT(errors.degrees, 5);
  EXPECT_LT(errors.stretch, 1e-3);
  EXPECT_LT(errors.footing, 0.03);
  EXPECT_GT(errors.planted, 3);
}

TEST(Retarget, CarriesAWalkBetweenUnlikeBodies) {
  const anim::Bundle tall = test::person("tall");
  const anim::Bundle short_one = test::person("short", stocky());
  expect_faithful(errors_of(tall, short_one));
  expect_faithful(errors_of(short_one, tall));
  const auto walk = test::require(carried(tall, short_one)).clip;
  EXPECT_NEAR(test::require(anim::split_root_motion(rig_of(short_one), *walk)).travel.at(1).z,
              1.2 * 0.4 / 0.87, 0.005);
  EXPECT_EQ(walk->markers.at(0).name, "left");
}

TEST(Retarget, GivesWhatTheAnimatorWouldHaveWhateverTheRestPoseAxesAndUnit) {
  test::Build alike = stocky();
  alike.thigh = test::Build().thigh;
  alike.shin = test::Build().shin;
  alike.hip_width = test::Build().hip_width;
  alike.spine_joints = 3;
  const anim::Bundle target = test::person("b", alike);
  const auto walk = test::require(carried(test::person("a", {.axes_seed = 9}), target)).clip;
  for (const double time : {0.0, 0.3, 0.6}) {
    const auto made = test::posed(rig_of(target), *walk, time);
    const auto native = test::posed(rig_of(target), *target.clips[0].clip, time);
    for (std::size_t joint = 0; joint < made.size(); ++joint) {
      EXPECT_LT(glm::distance(made[joint].position, native[joint].position), 0.02) << joint;
      EXPECT_LT(angle_between(made[joint].rotation, native[joint].rotation), 0.07)
          << "twist of " << joint;
    }
  }
}

TEST(Retarget, SharesABendAlongASpineOfAnotherLength) {
  const anim::Bundle target = test::person("b", {.spine_joints = 6});
  const auto made =
      test::posed(rig_of(target),
                  *test::require(carried(test::person("a", {.spine_joints = 2}), target)).clip, 0);
  for (std::size_t joint = 2; joint <= 7; ++joint)
    EXPECT_THAT(angle_between(made[joint - 1].rotation, made[joint].rotation),
                testing::AllOf(testing::Gt(0.02), testing::Lt(0.12)));
  EXPECT_NEAR(angle_between(made[7].rotation, kNoRotation), 0.4, 1e-3);
}

TEST(Retarget, LeavesToOtherTracksWhatTheSourceDoes) {
  anim::Bundle wave = test::person("a");
  anim::Clip clip = *wave.clips[0].clip;
  std::erase_if(clip.joints, [](const anim::JointCurves& curves) {
    return !curves.joint.ends_with("Arm") || curves.joint[0] != 'L';
  });
  wave.clips[0].clip = std::make_shared<anim::Clip>(clip);
  EXPECT_THAT(test::require(carried(wave, test::person("b", stocky()))).clip->joints,
              testing::ElementsAre(testing::Field(&anim::JointCurves::joint, "upperarm_l"),
                                   testing::Field(&anim::JointCurves::joint, "lowerarm_l")));
}

// Hips, a knee and a foot, straight down, under an armature.
anim::Bundle stilt(const std::string& prefix, float height, const Trs& armature = {}) {
  const auto inside = [&](float y) {
    return glm::conjugate(armature.rotation) * glm::vec3(0, y, 0) / armature.scale;
  };
  const std::vector<anim::Joint> joints{
      {.name = "Armature", .rest = armature},
      {.name = prefix + "Hips", .parent = 0, .rest = {inside(height)}},
      {.name = prefix + "Knee", .parent = 1, .rest = {inside(-height / 2)}},
      {.name = prefix + "Foot", .parent = 2, .rest = {inside(-height / 2)}}};
  anim::Clip clip{.duration = 1};
  for (const anim::Joint& joint : std::span(joints).subspan(1)) {
    anim::JointCurves& curves = clip.joints.emplace_back(anim::JointCurves{joint.name});
    for (std::uint8_t axis = 0; axis < 3; ++axis)
      curves.translation[axis] = {{0}, {joint.rest.translation[axis]}};
  }
  clip.joints[1].rotation = anim::QuatCurve{
      {0, 1}, {kNoRotation, glm::angleAxis(glm::half_pi<float>(), glm::vec3(1, 0, 0))}};
  return {.rigs = {{"", std::make_shared<anim::Rig>(test::require(anim::Rig::create(joints)))}},
          .clips = {{"", std::make_shared<anim::Clip>(clip)}}};
}

TEST(Retarget, CarriesOtherRigsByName) {
  const anim::Bundle adult =
      stilt("a:", 1,
            {.rotation = glm::angleAxis(glm::half_pi<float>(), glm::vec3(1, 0, 0)),
             .scale = glm::vec3(0.01F)});
  const anim::Bundle child = stilt("b:", 0.5F);
  const auto made = test::posed(rig_of(child), *test::require(carried(adult, child)).clip, 1);
  EXPECT_LT(glm::distance(made[1].position, {0, 0.5F, 0}), 1e-4);
  EXPECT_LT(glm::distance(made[3].position, {0, 0.25F, -0.25F}), 1e-4);
}

TEST(Retarget, RefusesWithTheBonesThatAreMissing) {
  const Result<Retargeted> refused = carried(test::person("a"), stilt("", 1));
  ASSERT_FALSE(refused);
  EXPECT_THAT(
      refused.error().message,
      testing::AllOf(HasSubstr("the target rig lacks the humanoid bones spine, leftUpperArm"),
                     HasSubstr(R"("humanoid": {)")));
}

TEST(Fit, TellsWhatWouldLookWrong) {
  const auto misfit_of = [](const anim::Bundle& from, const anim::Bundle& to) {
    return misfit(*from.clips[0].clip, &rig_of(from), rig_of(to));
  };
  EXPECT_EQ(misfit_of(stilt("mixamorig1:", 1), stilt("mixamorig_", 1)), "");
  EXPECT_THAT(misfit_of(stilt("", 1), stilt("", 0.5F)), HasSubstr("other proportions"));
  EXPECT_THAT(misfit_of(stilt("", 1, {.scale = glm::vec3(0.01F)}), stilt("", 1)),
              HasSubstr("another scale"));
  EXPECT_THAT(misfit_of(test::person("a"), stilt("", 1)), HasSubstr("only 1 of the 22"));
  EXPECT_EQ(misfit_of(test::person("a"), test::person("b", {.arms_down = 0.8F})), "")
      << "it is one skeleton, and every joint is keyed";
}

TEST(Fit, ANamespaceThatTellsTwoCharactersApartIsKept) {
  const anim::Rig pair = test::require(
      anim::Rig::create({{.name = "a:Hips"}, {.name = "b:Hips"}, {.name = "b:Tail"}}));
  const std::array<std::string_view, 3> names{"a:Tail", "c:Hips", "Tail"};
  const anim::NameMatch matched(pair, names);
  EXPECT_FALSE(matched.joint("a:Tail"));
  EXPECT_FALSE(matched.joint("c:Hips"));
  EXPECT_EQ(matched.joint("Tail"), 2U);
}

TEST(Fit, AMirroredRestPoseBlendsWithAnyMirroringScale) {
  const anim::Rig rig =
      test::require(anim::Rig::create({{.name = "a", .rest = {.scale = {-1, 1, 1}}},
                                       {.name = "b", .parent = 0, .rest = {{1, 2, 3}}}}));
  for (const glm::vec3 scale : {glm::vec3(1, -1, 1), glm::vec3(1, 1, -1), glm::vec3(-1)}) {
    anim::Clip clip{.duration = 1, .joints = {{.joint = "a"}}};
    for (std::uint8_t axis = 0; axis < 3; ++axis) clip.joints[0].scale[axis] = {{0}, {scale[axis]}};
    const auto conformed = anim::conform(rig, std::make_shared<anim::Clip>(clip));
    EXPECT_LT(
        glm::distance(test::posed(rig, *conformed, 0)[1].position, scale * glm::vec3(1, 2, 3)),
        1e-5);
    const auto bound = test::require(anim::BoundClip::bind(rig, conformed));
    const anim::Layer half{.clip = bound.get(), .weight = 0.5F};
    anim::Pose pose = rig.rest_pose();
    anim::blend(rig, {&half, 1}, Ties::kLatest, pose);
    EXPECT_EQ(pose.joint(0).scale, glm::vec3(-1, 1, 1));
  }
}

TEST(RootJoint, IsTheOneThatCarriesTheBody) {
  const anim::Bundle walker = test::person("a");
  std::vector<anim::Joint> joints(rig_of(walker).joints().begin(), rig_of(walker).joints().end());
  joints.push_back({.name = "footIK.l"});
  joints.push_back({.name = "socket", .parent = 10});
  const anim::Rig rig = test::require(anim::Rig::create(joints));
  anim::Clip clip = *walker.clips[0].clip;
  for (const char* name : {"footIK.l", "socket"})
    clip.joints.push_back({name, clip.joints[0].translation});
  EXPECT_EQ(anim::root_joint_of(rig, clip), rig.find_joint("Hips"));
  clip.joints[0].translation = {};
  EXPECT_FALSE(anim::root_joint_of(rig, clip));
  clip.root_joint = "socket";
  EXPECT_EQ(anim::root_joint_of(rig, clip), rig.find_joint("socket"));
}

TEST(Retarget, EveryCorpusTakePlaysOnEveryCorpusCharacter) {
  SKIP_WITHOUT_CORPUS();
  const auto files_in = [](const char* folder) {
    return test::require(formats::list_asset_files(test::corpus_folder() / folder));
  };
  std::vector<anim::Bundle> characters;
  for (const char* folder : {"humanoids", "vrm"}) {
    for (const auto& file : files_in(folder)) {
      if (file.extension() != ".vrma")
        characters.push_back(test::require(formats::import_file(file)).bundle);
    }
  }
  std::vector<std::filesystem::path> takes = files_in("mocap");
  for (const char* name : {"02_01.bvh", "09_01.bvh", "16_01.bvh"})
    takes.push_back(test::corpus_folder() / "bvh" / name);
  for (const auto& file : takes) {
    const anim::Bundle take = test::require(formats::import_file(file)).bundle;
    const glm::quat upright =
        glm::angleAxis(take.name == "fair_dab" ? -glm::half_pi<float>() : 0, glm::vec3(1, 0, 0));
    for (const anim::Bundle& character : characters) {
      SCOPED_TRACE(take.name + " on " + character.name);
      const glm::quat facing = glm::angleAxis(
          character.name.starts_with("Godette") ? glm::pi<float>() : 0, glm::vec3(0, 1, 0));
      expect_faithful(errors_of(take, character, facing * upright));
    }
  }
}

}  // namespace
}  // namespace posewire::retarget
