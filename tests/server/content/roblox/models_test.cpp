// What is read from models. Each one is loaded from XML and from every kind of binary file.
#include <gmock/gmock.h>

#include <limits>
#include <numbers>

#include "server/content/formats/roblox/built_in_rigs.h"
#include "tests/server/content/roblox/fixtures.h"

namespace posewire::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr glm::vec3 kX{1, 0, 0};
constexpr glm::vec3 kY{0, 1, 0};
constexpr glm::vec3 kZ{0, 0, 1};
constexpr float kRightAngle = std::numbers::pi_v<float> / 2;

anim::Clip clip_of(const Item& source) {
  return *load({source}).bundle.clips.at(0).clip;
}

anim::Rig rig_of(const Items& items, double scale = 1) {
  return *load(items, {.scale = scale}).bundle.rigs.at(0).rig;
}

TEST(RobloxSequence, EasesFollowTheTable) {
  struct Case {
    std::uint32_t style;
    std::uint32_t direction;
    std::array<float, 3> progress;  // At 0.2, 0.5 and 0.8.
  };
  const std::vector<Case> table{
      {0, 0, {0.2, 0.5, 0.8}},
      {0, 1, {0.2, 0.5, 0.8}},
      {0, 2, {0.2, 0.5, 0.8}},
      {1, 0, {1, 1, 1}},
      {1, 1, {0, 0, 0}},
      {1, 2, {0, 1, 1}},
      {2, 0, {-0.001953, -0.015625, -0.125}},
      {2, 1, {1.125, 1.015625, 1.001953}},
      {2, 2, {-0.003906, 0.5, 1.003906}},
      {3, 0, {0.488, 0.875, 0.992}},
      {3, 1, {0.008, 0.125, 0.512}},
      {3, 2, {0.032, 0.5, 0.968}},
      {4, 0, {0.06, 0.234375, 0.6975}},
      {4, 1, {0.3025, 0.765625, 0.94}},
      {4, 2, {0.11375, 0.5, 0.545}},
      {5, 0, {0.008, 0.125, 0.512}},
      {5, 1, {0.488, 0.875, 0.992}},
      {5, 2, {0.032, 0.5, 0.968}},
  };
  for (const auto& [style, direction, progress] : table) {
    SCOPED_TRACE(testing::Message() << "style " << style << ", direction " << direction);
    const Item eased =
        pose("Arm").with("EasingStyle", Token{style}).with("EasingDirection", Token{direction});
    const anim::Clip clip = clip_of(sequence({keyframe(0, {pose("Arm")}), keyframe(1, {eased}),
                                              keyframe(2, {pose("Arm", turn(90, kY, kX))})}));
    for (std::size_t i = 0; i < 3; ++i) {
      const Trs at = transform_at(clip, "Arm", std::array{1.2F, 1.5F, 1.8F}[i]);
      EXPECT_NEAR(at.translation.x, progress[i], 1e-5);
      EXPECT_LT(angle_between(at.rotation, turn(90 * progress[i], kY).rotation), 1e-4);
    }
  }
}

TEST(RobloxSequence, EachJointRunsBetweenItsOwnKeysInTimeOrder) {
  const auto arm_alone = [](float time, float x) {
    return keyframe(time,
                    {pose("Torso", {kY * 9.0F}, {pose("Arm", {kX * x})}).with("Weight", 0.0F)});
  };
  const anim::Clip clip =
      clip_of(sequence({keyframe(4, {pose("Torso", {kX * 10.0F})}), arm_alone(3, 7),
                        arm_alone(1, 5), keyframe(-1, {pose("Torso").with("Weight", 0.25F)})}));
  EXPECT_EQ(clip.duration, 4);
  EXPECT_CLOSE(transform_at(clip, "Torso", 1).translation, 4, 0, 0);
  EXPECT_CLOSE(transform_at(clip, "Arm", 0.9F).translation, 0, 0, 0) << "unkeyed before its first";
  EXPECT_CLOSE(transform_at(clip, "Arm", 2).translation, 6, 0, 0);
  EXPECT_CLOSE(transform_at(clip, "Arm", 4).translation, 7, 0, 0);
}

TEST(RobloxSequence, TheRootsPoseMovesNothing) {
  const anim::Clip character =
      clip_of(sequence({keyframe(0, {pose("HumanoidRootPart", {kX}, {pose("Torso")})}),
                        keyframe(1, {pose("Torso")})}));
  ASSERT_EQ(character.joints.size(), 1);
  EXPECT_THAT(curves_of(character, "Torso").translation[0].times, ElementsAre(0, 1));

  const auto chest = load({part("Base"), part("Lid"), joint("Motor6D", "Base", "Lid"),
                           sequence({keyframe(0, {pose("Base", {kX}, {pose("Lid", {kY})})})})});
  EXPECT_CLOSE(place_of(*chest.bundle.rigs[0].rig, "Lid", *chest.bundle.clips[0].clip).position,
               kY);
}

std::vector<std::string> keyed_joints(const anim::Clip& clip) {
  std::vector<std::string> names;
  names.reserve(clip.joints.size());
  for (const anim::JointCurves& curves : clip.joints) names.push_back(curves.joint);
  return names;
}

TEST(RobloxSequence, WithoutItsRigThePoseThatHoldsAllOthersIsTheRoot) {
  const auto keyed = [](Items first, Items second = {}) {
    return keyed_joints(
        clip_of(sequence({keyframe(0, std::move(first)), keyframe(1, std::move(second))})));
  };
  const Item base = pose("Base", {kX}, {pose("Lid")});
  EXPECT_THAT(keyed({base}, {pose("Lid")}), ElementsAre("Lid"));
  EXPECT_THAT(keyed({pose("Part", {}, {pose("Part")})}), ElementsAre("Part/Part"));
  EXPECT_THAT(keyed({base, pose("Key")}), ElementsAre("Base", "Key", "Lid"));
  EXPECT_THAT(keyed({pose("Lid")}), ElementsAre("Lid"));
  EXPECT_THAT(keyed({pose("Torso", {}, {pose("Tail")})}), ElementsAre("Tail", "Torso"));
  EXPECT_THAT(load({sequence({keyframe(0, {base})})}).warnings,
              ElementsAre(HasSubstr("'Base' is taken for the rig's root")));
  EXPECT_THAT(load({sequence({keyframe(0, {pose("Base", {}, {pose("Lid")})})})}).warnings,
              IsEmpty());
}

TEST(RobloxSequence, APoseKeepsItsJointWhenItsParentChanges) {
  const auto rooted = [](float time, const Item& child) {
    return keyframe(time, {pose("HumanoidRootPart", {}, {child})});
  };
  const anim::Clip clip =
      clip_of(sequence({rooted(0, pose("Torso", {}, {pose("Head")})),
                        rooted(1, pose("Torso", {}, {pose("Head")})), rooted(2, pose("Head"))}));
  EXPECT_THAT(keyed_joints(clip), ElementsAre("Head", "Torso"));
  EXPECT_THAT(curves_of(clip, "Head").translation[0].times, ElementsAre(0, 1, 2));
}

TEST(RobloxSequence, WhatNothingReadsWarnsUnlessItIsKnownToBeForeign) {
  const auto warnings = [](Items contents) {
    return load({sequence({keyframe(0, std::move(contents))})}).warnings;
  };
  EXPECT_THAT(warnings({Item("Pse", "Torso")}), ElementsAre(HasSubstr("an unknown class")));
  EXPECT_THAT(warnings({Item("Folder", "Upper", {pose("Head")})}),
              ElementsAre(HasSubstr("the Pose 'Head', which has no meaning in the Folder")));
  EXPECT_THAT(warnings({pose("Head", {}, {Item("KeyframeMarker", "Nod")})}),
              ElementsAre(HasSubstr("the KeyframeMarker 'Nod'")));
  EXPECT_THAT(warnings({Item("Folder", "FaceControls", {Item("FloatCurve", "Pucker")})}),
              ElementsAre(HasSubstr("the FloatCurve 'Pucker'")));
  EXPECT_THAT(warnings({Item("AnimationRigData", "Rig"), Item("IntValue", "Id"),
                        Item("Folder", "Notes", {Item("Sound", "Step")})}),
              IsEmpty());
}

TEST(RobloxSequence, MarkersAndNamedKeyframesAreMarkers) {
  const anim::Clip clip = clip_of(
      sequence({keyframe(1, {}).with("Name", "End"s), keyframe(-0.5F, {}).with("Name", "Early"s),
                keyframe(0.5F, {Item("KeyframeMarker", "Step").with("Value", "left <é>"s),
                                Item("KeyframeMarker", "Dust"), Item("StringValue", "Note")})}));
  EXPECT_THAT(clip.markers, ElementsAre(Marker{"Early", 0}, Marker{"Step", 0.5, "left <é>"},
                                        Marker{"Dust", 0.5}, Marker{"End", 1}));
}

TEST(RobloxSequence, LoopAndPriorityAreReadAndHaveStudiosDefaults) {
  const Item empty = sequence({});
  EXPECT_EQ(clip_of(empty), (anim::Clip{.looped = true, .priority = Priority::kAction}));
  EXPECT_FALSE(clip_of(empty.with("Loop", false)).looped);
  std::vector<std::string_view> names;
  for (const std::uint32_t number : {1000, 0, 1, 2, 3, 4, 5}) {
    names.push_back(anim::name_of(clip_of(empty.with("Priority", Token{number})).priority));
  }
  EXPECT_THAT(names,
              ElementsAre("core", "idle", "movement", "action", "action2", "action3", "action4"));
}

TEST(RobloxSequence, NumberPosesArePropertiesOfTheHead) {
  const auto face = [](float time, double value, float weight) {
    const Item jaw = Item("NumberPose", "JawDrop")
                         .with("Value", value)
                         .with("Weight", weight)
                         .with("EasingStyle", Token{5});
    return keyframe(time, {pose("Head", {}, {Item("Folder", "FaceControls", {jaw})})});
  };
  const anim::Bundle bundle =
      load({sequence({face(0, 0, 1), face(1, 0.9, 0), face(2, 3, 1)})}).bundle;
  const anim::Rig& rig = *bundle.rigs.at(0).rig;
  const auto jaw = rig.find_property("Head", "JawDrop");
  ASSERT_TRUE(jaw);
  EXPECT_EQ(anim::sample(*bundle.clips[0].clip, rig, 1).properties()[*jaw], 0.125F);
  EXPECT_EQ(anim::sample(*bundle.clips[0].clip, rig, 2).properties()[*jaw], 1) << "clamped";
}

TEST(RobloxSequence, ClipsAreFoundAtAnyDepthAndGetDistinctNames) {
  const anim::Bundle bundle =
      load({Item("Script", "S", {Item("Folder", "F", {sequence({}, "Run")})}), sequence({}, "Run"),
            sequence({}, "")})
          .bundle;
  ASSERT_EQ(bundle.clips.size(), 3);
  EXPECT_EQ(bundle.clips[0].name, "Run");
  EXPECT_EQ(bundle.clips[1].name, "Run#1");
  EXPECT_EQ(bundle.clips[2].name, "#2");
}

// Keys at 1 s and 3 s, with slopes that matter only between them.
Item float_curve(const std::string& name, char mode, float from, float to, float leaving = 0) {
  const std::string keys =
      packed(2, 2, mode, '\0', from, 99.0F, leaving, mode, '\0', to, 0.0F, 99.0F);
  return Item("FloatCurve", name).with("ValuesAndTimes", Blob{keys + packed(1, 2, 2400, 7200)});
}

Item curve_animation(Items channels) {
  return {"CurveAnimation", "Curves", {Item("Folder", "Arm", std::move(channels))}};
}

TEST(RobloxCurves, ModesComeFromTheEarlierKeyAndSlopesArePerSecond) {
  const anim::Clip clip = clip_of(curve_animation({Item(
      "Vector3Curve", "Position",
      {float_curve("X", 0, 1, 3), float_curve("Y", 1, 1, 3), float_curve("Z", 2, 1, 3, 4)})}));
  EXPECT_EQ(clip.duration, 3);
  EXPECT_CLOSE(transform_at(clip, "Arm", 2).translation, 1, 2, 3);
  EXPECT_EQ(curves_of(clip, "Arm").keyed_from, 1);
}

TEST(RobloxCurves, AKeyedJointHoldsItsEmptyChannelsAtZero) {
  const std::string old_layout = packed(1, 1, '\1', '\0', 5.0F, 0.0F, 0.0F, 0, 600.0F, 1, 300.0F);
  const Item x = Item("FloatCurve", "X").with("ValuesAndTimes", Blob{old_layout, true});
  const anim::Clip clip = clip_of(curve_animation(
      {Item("Vector3Curve", "Position", {x, Item("FloatCurve", "Y")}), Item("Folder", "Unkeyed")}));
  ASSERT_EQ(clip.joints.size(), 1);
  EXPECT_EQ(clip.duration, 0.5);
  EXPECT_EQ(anim::sample(clip.joints[0], 0.5F, {{7, 7, 7}, turn(30, kX).rotation}),
            (Trs{{5, 0, 0}}));
}

TEST(RobloxCurves, CurvesThatNothingReadsWarn) {
  const Item x = float_curve("X", 1, 0, 1);
  const auto warnings = [](const std::string& name, Items axes) {
    return load({curve_animation({Item("Vector3Curve", name, std::move(axes))})}).warnings;
  };
  EXPECT_THAT(warnings("position", {x}), IsEmpty());
  EXPECT_THAT(warnings("Translation", {x}), ElementsAre(HasSubstr("Vector3Curve 'Translation'")));
  EXPECT_THAT(warnings("Position", {x, float_curve("W", 1, 0, 1), x}),
              ElementsAre(HasSubstr("FloatCurve 'W'"), HasSubstr("FloatCurve 'X'")));
}

TEST(RobloxCurves, RotationOrderSpellsTheMatrixProduct) {
  const Item euler(
      "EulerRotationCurve", "Rotation",
      {float_curve("X", 1, 0.3F, 0), float_curve("Y", 1, 0.7F, 0), float_curve("Z", 1, 1.1F, 0)});
  const glm::quat x = glm::angleAxis(0.3F, kX);
  const glm::quat y = glm::angleAxis(0.7F, kY);
  const glm::quat z = glm::angleAxis(1.1F, kZ);
  std::uint32_t order = 0;
  for (const glm::quat& product :
       {x * y * z, x * z * y, y * z * x, y * x * z, z * x * y, z * y * x}) {
    const anim::Clip clip = clip_of(curve_animation({euler.with("RotationOrder", Token{order++})}));
    EXPECT_LT(angle_between(transform_at(clip, "Arm", 1).rotation, product), 1e-5) << order;
  }
}

TEST(RobloxCurves, QuaternionKeysTakeTheShortWay) {
  const auto angle_at = [](char mode, float slope, float time) {
    const std::string keys = packed(1, 2, mode, 0.0F, 0.0F, 0.0F, 1.0F, 0.0F, slope) +
                             packed(mode, 0.0F, -2.0F, 0.0F, -2.0F, slope, 0.0F);
    const Item curve = Item("RotationCurve", "Rotation")
                           .with("ValuesAndTimes", Blob{keys + packed(1, 2, 0, 2400)});
    return angle_between(transform_at(clip_of(curve_animation({curve})), "Arm", time).rotation,
                         kNoRotation);
  };
  EXPECT_NEAR(angle_at(1, 0, 0.25F), kRightAngle / 4, 1e-5);
  EXPECT_NEAR(angle_at(2, 0, 0.5F), kRightAngle / 2, 1e-5);
  EXPECT_NEAR(angle_at(2, 0, 0.25F), kRightAngle * 0.15625F, 0.02) << "flat slopes ease in";
  EXPECT_NEAR(angle_at(2, 1, 0.25F), kRightAngle / 4, 0.02) << "unit slopes are steady";
}

TEST(RobloxCurves, MarkerCurvesAndFaceControlsAreRead) {
  const auto markers = [](const std::string& name, const std::string& blob) {
    return Item("MarkerCurve", name).with("ValuesAndTimes", Blob{blob});
  };
  const anim::Clip clip =
      clip_of(Item("CurveAnimation", "Curves",
                   {markers("Step", packed(2, 2) + "left\0\0"s + packed(1, 2, 0, 9600)),
                    markers("Old", packed(0, 1) + "bang\n" + packed(0, 2400.0F, 1, 1200.0F)),
                    Item("Folder", "FaceControls", {float_curve("Pucker", 1, 0, 1)})}));
  EXPECT_THAT(clip.markers, ElementsAre(Marker{"Step", 0, "left"}, Marker{"Old", 0.5, "bang"},
                                        Marker{"Step", 4}));
  ASSERT_EQ(clip.properties.size(), 1);
  EXPECT_EQ(clip.properties[0].property, "Pucker");
  EXPECT_EQ(anim::sample(clip.properties[0].curve, 2), 0.5F);
}

TEST(RobloxRig, TheAnimatedTransformSitsBetweenC0AndC1) {
  const anim::Bundle bundle =
      load({joint("Motor6D", "Base", "Arm", turn(90, kY, kX), {{0, 2, 0}}), part("Arm"),
            part("Base"), sequence({keyframe(0, {pose("Arm", turn(90, kZ))})})})
          .bundle;
  const anim::Rig& rig = *bundle.rigs.at(0).rig;
  EXPECT_THAT(outline(rig), ElementsAre("Base", "Base>Arm"));
  EXPECT_CLOSE(place_of(rig, "Arm").position, 1, -2, 0);
  EXPECT_CLOSE(place_of(rig, "Arm", *bundle.clips[0].clip).position, 1, 0, -2);
}

Items constrained_arm() {
  const Item inner = Item("Attachment", "A0").with("CFrame", Rigid{kX});
  return {part("Base", {Item("Attachment", "Outer", {inner}).with("CFrame", turn(90, kZ, kZ))}),
          part("Arm", {Item("Attachment", "A1").with("CFrame", turn(90, kZ, kY))})
              .with("size", glm::vec3(1, 2, 5))
              .with("Color3uint8", Rgb{255, 128, 0})
              .with("Transparency", 0.25F),
          Item("AnimationConstraint", "Shoulder")
              .with("Attachment0", Ref{"A0"})
              .with("Attachment1", Ref{"A1"})
              .with("IsKinematic", false)
              .with("LinearStrength", 0.5F)
              .with("LinearDamping", 2.0F)
              .with("AngularStrength", 0.25F)
              .with("AngularDamping", 3.0F)
              .with("MaxForce", std::numeric_limits<float>::infinity())
              .with("MaxTorque", 400.0F)};
}

TEST(RobloxRig, AConstraintKeepsItsPhysicsAndAPartItsLook) {
  const anim::Rig rig = rig_of(constrained_arm());
  EXPECT_CLOSE(place_of(rig, "Arm").position, 0, 0, 1);
  EXPECT_CLOSE(joint_of(rig, "Arm").pre.translation, 0, 1, 1);
  EXPECT_EQ(joint_of(rig, "Arm").drive, (anim::JointDrive{false, 0.5, 2, 0.25, 3, 1e9, 400}));
  const anim::Box& box = *joint_of(rig, "Arm").box;
  EXPECT_CLOSE(box.size, 1, 2, 5);
  EXPECT_CLOSE(glm::vec3(box.color), 1, 0.21586, 0) << "linear, as in glTF";
  EXPECT_EQ(box.color.a, 0.75F);
  EXPECT_EQ(box.density, 0.7F);
}

TEST(RobloxRig, ScalingKeepsMassesAndWhatTheMotorsCanLift) {
  const anim::Joint arm = joint_of(rig_of(constrained_arm(), 0.25), "Arm");
  EXPECT_CLOSE(arm.box->size, 0.25, 0.5, 1.25);
  EXPECT_FLOAT_EQ(arm.box->size.x * arm.box->size.y * arm.box->size.z * arm.box->density, 7);
  EXPECT_EQ(arm.drive.max_force, 1e9F / 4);
  EXPECT_EQ(arm.drive.max_torque, 25);
}

TEST(RobloxRig, BonesHangFromTheirParents) {
  const Item tip = Item("Bone", "Tip").with("CFrame", Rigid{kX});
  const anim::Rig rig = rig_of(
      {Item("MeshPart", "Mesh", {Item("Bone", "Stem", {tip}).with("CFrame", turn(90, kZ, kY))})});
  EXPECT_THAT(outline(rig), ElementsAre("Mesh", "Mesh>Stem", "Stem>Tip"));
  EXPECT_CLOSE(place_of(rig, "Tip").position, 0, 2, 0);
  EXPECT_FALSE(joint_of(rig, "Tip").box);
}

TEST(RobloxRig, WeldsOfEveryKindRunEitherWay) {
  const anim::Rig rig =
      rig_of({part("Gun"), part("Slide"), joint("Motor6D", "Gun", "Slide"), part("Base"),
              part("Hand", {Item("Attachment", "Wrist").with("CFrame", Rigid{kZ})})
                  .with("CFrame", turn(90, kY, kX)),
              joint("Motor6D", "Base", "Hand"), joint("Weld", "Gun", "Hand", {kX}, {kY}),
              joint("ManualWeld", "Hand", "Gun", {kY}, {kX}),
              part("Ring").with("CFrame", turn(90, kY, kX * 4.0F)),
              Item("WeldConstraint", "W")
                  .with("Part0Internal", Ref{"Hand"})
                  .with("Part1Internal", Ref{"Ring"}),
              part("Watch", {Item("Attachment", "Strap")}),
              Item("RigidConstraint", "R")
                  .with("Attachment0", Ref{"Strap"})
                  .with("Attachment1", Ref{"Wrist"}),
              part("Scenery"), part("Rock"), joint("Weld", "Scenery", "Rock")});
  EXPECT_THAT(outline(rig),
              ElementsAre("Base", "Base>Hand", "Hand>Gun", "Gun>Slide", "Hand>Ring", "Hand>Watch"));
  EXPECT_CLOSE(place_of(rig, "Gun").position, -1, 1, 0);
  EXPECT_CLOSE(place_of(rig, "Ring").position, 0, 0, 3);
  EXPECT_CLOSE(place_of(rig, "Watch").position, 0, 0, 1);
}

TEST(RobloxRig, DisabledJointsAreLeftOutAndBrokenOnesWarn) {
  const auto imported =
      load({part("A"), part("B"), part("C"), joint("Motor6D", "A", "B", {kX}),
            joint("Motor6D", "A", "B"), joint("Motor6D", "B", "C").with("Enabled", false),
            joint("Motor6D", "B", "Gone")});
  EXPECT_THAT(outline(*imported.bundle.rigs[0].rig), ElementsAre("A", "A>B"));
  EXPECT_THAT(imported.warnings, ElementsAre(HasSubstr("a second joint from 'A' to 'B'"),
                                             HasSubstr("one of its ends is not in the file")));
}

TEST(RobloxRig, AJointWithItsPartsSwappedIsTurnedRound) {
  const std::string root = "HumanoidRootPart";
  Items joints{joint("Motor6D", root, "Torso"), joint("Motor6D", "Arm", "Torso", {kY}, {kX}),
               joint("Motor6D", "Arm", "Hand")};
  for (int first = 0; first < 3; ++first) {
    Items items{part(root), part("Torso"), part("Arm"), part("Hand")};
    items.insert(items.end(), joints.begin(), joints.end());
    const auto imported = load(items);
    EXPECT_THAT(outline(*imported.bundle.rigs.at(0).rig),
                ElementsAre(root, root + ">Torso", "Torso>Arm", "Arm>Hand"));
    EXPECT_CLOSE(place_of(*imported.bundle.rigs[0].rig, "Hand").position, 1, -1, 0);
    EXPECT_THAT(imported.warnings, ElementsAre(HasSubstr("turned round to drive 'Arm'")));
    std::ranges::rotate(joints, joints.begin() + 1);
  }
}

TEST(RobloxRig, TwoMotorsIntoOnePartOrASwitchedOffWeldSpoilNothing) {
  const auto imported =
      load({part("A"), part("B"), part("C"), part("Loose"), joint("Motor6D", "A", "B"),
            joint("Motor6D", "A", "C"), joint("Motor6D", "B", "C"),
            joint("WeldConstraint", "B", "Loose").with("State", 0.0F)});
  EXPECT_THAT(outline(*imported.bundle.rigs.at(0).rig), ElementsAre("A", "A>B", "A>C"));
  EXPECT_THAT(imported.warnings, ElementsAre(HasSubstr("another drives 'C' already")));
}

TEST(RobloxRig, NoJointDrivesTheRootPart) {
  const std::string root = "HumanoidRootPart";
  Items items{part(root), part("Torso"), part("Head"), joint("Motor6D", "Torso", root, {kY}, {kX}),
              joint("Motor6D", "Torso", "Head")};
  const auto turned = load(items);
  EXPECT_THAT(outline(*turned.bundle.rigs.at(0).rig),
              ElementsAre(root, root + ">Torso", "Torso>Head"));
  EXPECT_CLOSE(place_of(*turned.bundle.rigs[0].rig, "Torso").position, 1, -1, 0);
  EXPECT_THAT(turned.warnings, ElementsAre(HasSubstr("turned round to drive 'Torso'")));

  items.push_back(joint("Motor6D", root, "Torso", {kZ}));
  const auto doubled = load(items);
  EXPECT_CLOSE(place_of(*doubled.bundle.rigs.at(0).rig, "Torso").position, kZ);
  EXPECT_THAT(doubled.warnings, ElementsAre(HasSubstr("as it drives HumanoidRootPart")));
}

TEST(RobloxRig, PartsOfOneNameAreToldApartByTheirParents) {
  const anim::Bundle bundle =
      load({part("Body"), part("Rear"), part("Front"), part("W0").with("Name", "Wheel"s),
            part("W1").with("Name", "Wheel"s), part("W2").with("Name", "Wheel"s),
            joint("Motor6D", "Body", "Rear"), joint("Motor6D", "Body", "Front"),
            joint("Weld", "Body", "W0"), joint("Motor6D", "Rear", "W1"),
            joint("Motor6D", "Front", "W2"),
            sequence({keyframe(0, {pose("Rear", {}, {pose("Wheel", {kX})})})})})
          .bundle;
  EXPECT_THAT(outline(*bundle.rigs[0].rig),
              ElementsAre("Body", "Body>Rear", "Rear>Rear/Wheel", "Body>Front", "Front>Wheel",
                          "Body>Wheel#5"));
  EXPECT_CLOSE(transform_at(*bundle.clips[0].clip, "Rear/Wheel", 0).translation, kX);

  const anim::Clip alone = clip_of(sequence({keyframe(
      0, {pose("Rear", {}, {pose("Wheel", {kX})}), pose("Front", {}, {pose("Wheel", {kY})})})}));
  EXPECT_CLOSE(transform_at(alone, "Rear/Wheel", 0).translation, kX);
  EXPECT_CLOSE(transform_at(alone, "Wheel", 0).translation, kY);
}

TEST(RobloxRig, TheMainRigIsTheOneThatTheClipsMove) {
  const Item door("Model", "Door",
                  {part("Frame"), part("Leaf"), joint("Motor6D", "Frame", "Leaf")});
  const Item robot("Model", "Robot",
                   {part("Neck"), part("Head", {Item("FaceControls", "Face")}),
                    joint("Motor6D", "Neck", "Head")});
  const anim::Bundle bundle = load({door, robot, sequence({keyframe(0, {pose("Head")})})}).bundle;
  ASSERT_EQ(bundle.rigs.size(), 2);
  EXPECT_EQ(bundle.rigs[0].name, "");
  EXPECT_THAT(outline(*bundle.rigs[0].rig), ElementsAre("Neck", "Neck>Head"));
  EXPECT_EQ(bundle.rigs[0].rig->properties().size(), 50);
  EXPECT_EQ(bundle.rigs[1].name, "Door");
}

TEST(RobloxRig, WeldedSceneryGivesWayToTheJointLimit) {
  Items items{part("Base"),
              part("Post"),
              part("Flag"),
              joint("Motor6D", "Base", "Post"),
              part("Top"),
              joint("Weld", "Post", "Top"),
              joint("Motor6D", "Top", "Flag")};
  for (std::size_t brick = 0; brick < limits::kJoints; ++brick) {
    items.push_back(part(std::to_string(brick)));
    items.push_back(joint("Weld", "Base", items.back().name));
  }
  const formats::Imported imported = load(to_xml(items));
  EXPECT_THAT(outline(*imported.bundle.rigs[0].rig),
              ElementsAre("Base", "Base>Post", "Post>Top", "Top>Flag"));
  EXPECT_THAT(imported.warnings, ElementsAre(HasSubstr("left out welded parts")));
}

TEST(RobloxBuiltInRigs, AreChosenByTheNamesInAClip) {
  const auto nod_under = [](const std::string& torso) {
    return sequence({keyframe(0, {pose(torso, {}, {pose("Head")}).with("Weight", 0.0F)})});
  };
  const auto expect_rig = [](const anim::Bundle::NamedRig& found, std::string_view name) {
    const anim::Bundle wanted = *formats::built_in_rig(name);
    EXPECT_TRUE(std::ranges::equal(found.rig->joints(), wanted.rigs.at(0).rig->joints())) << name;
  };
  expect_rig(load({nod_under("Torso")}).bundle.rigs.at(0), "r6");
  const anim::Bundle mixed =
      load({nod_under("Torso"), nod_under("UpperTorso"), nod_under("UpperTorso")}).bundle;
  expect_rig(mixed.rigs.at(0), "r15");
  EXPECT_EQ(mixed.rigs.at(1).name, "r6");
  EXPECT_THAT(load({sequence({keyframe(0, {pose("Propeller")})})}).bundle.rigs, IsEmpty());
}

TEST(RobloxBuiltInRigs, R15HasAFaceAndSuitsAClipOfNothingElse) {
  EXPECT_EQ(formats::built_in_rig("r15")->rigs.at(0).rig->properties().size(), 50);
  const anim::Rig rig = rig_of({sequence({keyframe(0, {Item("NumberPose", "Wink")})})});
  EXPECT_TRUE(rig.find_joint("UpperTorso"));
  EXPECT_TRUE(rig.find_property("Head", "Wink"));
}

TEST(RobloxBuiltInRigs, StandThreeStudsBelowTheirRoots) {
  const anim::Bundle r6 = *formats::built_in_rig("R6");
  EXPECT_EQ(r6.full_name(r6.rigs.at(0).name), "r6");
  EXPECT_CLOSE(place_of(*r6.rigs[0].rig, "Left Leg").position, -0.5, -2, 0);
  const anim::Clip swing = clip_of(sequence({keyframe(0, {pose("Right Arm", turn(90, kZ))})}));
  EXPECT_CLOSE(place_of(*r6.rigs[0].rig, "Right Arm", swing).position, 1.5, 0.5, -0.5)
      << "forwards";

  const anim::Bundle r15 = *formats::built_in_rig("r15", 0.5);
  EXPECT_CLOSE(place_of(*r15.rigs[0].rig, "LeftFoot").position, -0.25, -1.425, 0);
  EXPECT_EQ(formats::built_in_rig("r16").error().code, ErrorCode::kNotFound);
  EXPECT_FALSE(formats::built_in_rig("r6", 0));
}

}  // namespace
}  // namespace posewire::test
