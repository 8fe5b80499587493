#include <fmt/core.h>

#include <map>

#include "tests/server/content/formats/fixtures.h"
#include "tests/support/files.h"

namespace posewire::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::string key(double time, double value, std::string_view interp = "linear",
                std::string_view handles = "") {
  return fmt::format(R"(<keyframe time="{}" value="{}" interp="{}">{}</keyframe>)", time, value,
                     interp, handles);
}

std::string channel(std::string_view target, std::string_view property, const std::string& keys) {
  return fmt::format(R"(<channel target="{}" property="{}">{}</channel>)", target, property, keys);
}

// A scene whose one action, "A", lasts 4 s.
std::string scene(std::string_view objects, const std::string& action = "",
                  std::string_view root = "") {
  return fmt::format(
      R"(<mc3 {}><objects>{}</objects><actions><action name="A" duration="4">{}</action></actions></mc3>)",
      root, objects, action);
}

std::string crane_with(std::string_view from, std::string_view to) {
  return replaced(seed("meshcraft/crane.mc3.xml"), from, to);
}

void expect_curve(const std::string& keys, const std::map<double, float>& expected) {
  const Asset asset(scene(R"(<box name="B" position="0 9 0"/>)", channel("B", "position.y", keys)));
  for (const auto& [time, value] : expected) {
    EXPECT_NEAR(asset.position("A", time, "B").y, value, 1e-4) << keys << " at " << time;
  }
}

testing::AssertionResult turned(const Asset& asset, std::string_view joint, const glm::vec4& xyzw) {
  const float apart =
      angle_between(asset.at({}, 0, joint).rotation, {xyzw.w, xyzw.x, xyzw.y, xyzw.z});
  return testing::AssertionResult(apart < 1e-4F) << apart << " radians apart";
}

TEST(MeshCraft, KeysStepLerpAndFollowBeziersInTime) {
  expect_curve(key(1, 1) + key(0, 0), {{-1, 0}, {0, 0}, {0.5, 0.5}, {1, 1}, {2, 1}});
  expect_curve(key(0, 1, "step") + key(0.5, 0, "step"), {{0, 1}, {0.49, 1}, {0.5, 0}, {1, 0}});
  expect_curve(key(0, 0) + key(1, 1) + key(1, 5) + key(2, 6), {{0.5, 0.5}, {1, 5}, {1.5, 5.5}});
  expect_curve(key(0, 0, "cubic") + key(1, 1),
               {{0.1, 0.07233}, {0.25, 0.2254}, {0.5, 0.5}, {0.75, 0.7746}});
  expect_curve(key(0, 0, "cubic") + key(4, 1), {{1, 0.24417}});
  expect_curve(key(0, 0, "cubic") + key(0.05, 1),
               {{0.01, 0.00392}, {0.02, 0.01948}, {0.03, 0.98052}, {0.04, 0.99608}});
  expect_curve(
      key(0, 0, "cubic", R"(<handle_right dt="0.2" dv="2"/>)") +
          key(1, 3, "cubic", R"(<handle_left dt="-0.2" dv="2"/><handle_right dt="0.2" dv="-2"/>)") +
          key(2, 0),
      {{0.25, 1.81506},
       {0.5, 3},
       {0.75, 3.63047},
       {0.9, 3.54904},
       {1, 3},
       {1.25, 1.59757},
       {1.5, 0.84058},
       {1.75, 0.31711}});
  expect_curve("", {{1, 0}});
}

TEST(MeshCraft, EulerOrdersPivotsUnitsAndZUp) {
  const std::string box = R"(<box name="B" rotation="30 45 60"/>)";
  EXPECT_TRUE(turned(Asset(scene(box)), "B", {0.02226, 0.43968, 0.36042, 0.82236}));
  EXPECT_TRUE(turned(Asset(scene(box, "", R"(euler_order="ZYX")")), "B",
                     {0.3919, 0.20056, 0.53198, 0.72332}));
  EXPECT_TRUE(turned(Asset(scene(R"(<box name="B" rotation="0.3, 0.7, -0.5"/>)", "",
                                 R"(rotation_units="radians" euler_order="ZYX")")),
                     "B", {0.05213, 0.36324, -0.18015, 0.91263}));

  const std::string door = R"(<box name="B" position="1 0 0" pivot="0 1 0" rotation="0 0 90"/>)";
  EXPECT_TRUE(near(Asset(scene(door)).position("A", 0, "B"), {2, 1, 0}));
  EXPECT_TRUE(near(Asset(scene(door, "", R"(unit="inch" coordinate_system="right_handed_z_up")"))
                       .position("A", 0, "B"),
                   {0.0508, 0, -0.0254}));
}

TEST(MeshCraft, AChannelReplacesOneNumberAndAnglesTurnAllTheWay) {
  const Asset asset(scene(
      R"(<group name="G" position="1 2 3" rotation="90 0 0"><box name="B" position="0 1 0"/></group>)",
      channel("G", "rotation.y", key(0, 0) + key(4, 360)) + channel("G", "position.x", key(0, 7)) +
          channel("G", "position.x", key(0, 5))));
  EXPECT_TRUE(near(asset.position("A", 1, "B"), {6, 2, 3}));
  EXPECT_TRUE(near(asset.position("A", 2, "B"), {5, 2, 2}));
  EXPECT_TRUE(asset.clip("A").joints.at(0).translation[1].empty());
}

TEST(MeshCraft, AllThirteenPropertiesAreKeyedOverTheirOwnRestValues) {
  const std::map<std::string, float> rest{{"visible", 0},
                                          {"deform.x", 2},
                                          {"deform.y", 3},
                                          {"deform.z", 4},
                                          {"material.baseColor.r", 0.1},
                                          {"material.baseColor.g", 0.2},
                                          {"material.baseColor.b", 0.3},
                                          {"material.baseColor.a", 1},
                                          {"material.roughness", 0.5},
                                          {"material.metallic", 0.7},
                                          {"material.emissive.r", 5},
                                          {"material.emissive.g", 6},
                                          {"material.emissive.b", 7}};
  std::string channels;
  for (const auto& [name, value] : rest) channels += channel("B", name, key(0, 0) + key(4, 1));
  const Asset asset(replaced(
      scene(R"(<box name="B" visible="no" material="m"><deform scale="2 3 4"/></box>)", channels),
      "<objects>",
      R"(<materials><material id="m" metallic="0.7"><base_color>0.1 0.2 0.3</base_color>
         <emissive_color>5,6,7</emissive_color></material></materials><objects>)"));
  ASSERT_EQ(asset.rig().properties().size(), rest.size());
  for (const anim::Property& property : asset.rig().properties()) {
    EXPECT_EQ(property.rest, rest.at(property.name)) << property.name;
    EXPECT_EQ(asset.property("A", 3, "B", property.name), 0.75) << property.name;
  }
}

TEST(MeshCraft, TimeScaleAndClipRangesAreBakedIn) {
  const Asset crane(seed("meshcraft/crane.mc3.xml"));
  ASSERT_THAT(crane.clip_names(), ElementsAre("Swing", "Swing::Back"));
  EXPECT_EQ(crane.clip("Swing").duration, 1);
  EXPECT_TRUE(crane.clip("Swing").looped);
  EXPECT_EQ(crane.clip("Swing::Back").duration, 1);
  EXPECT_FALSE(crane.clip("Swing::Back").looped);
  EXPECT_TRUE(near(crane.position("Swing", 0.5, "Hook"), {-0.49176, 0.495, -1.83526}));
  // It runs from 1.5 s of the action back to 0.5 s, across a Bezier and a step.
  for (const double time : {0.0, 0.2, 0.5, 0.501, 0.8, 1.0}) {
    EXPECT_TRUE(near(crane.position("Swing::Back", time, "Hook"),
                     crane.position("Swing", (1.5 - time) / 2, "Hook")))
        << time;
  }
}

TEST(MeshCraft, PrimitivesAndInstancesHaveBoxes) {
  const Asset crane(seed("meshcraft/crane.mc3.xml"));
  EXPECT_THAT(crane.joint_names(), ElementsAre("Tower", "Jib", "Hook", "Hook/Ring"));
  EXPECT_TRUE(crane.warnings().empty());
  EXPECT_FALSE(crane.joint("Tower").box);
  EXPECT_TRUE(near(crane.joint("Jib").box->size, {2, 0.2, 0.1}));
  EXPECT_EQ(crane.joint("Jib").box->color, glm::vec4(0.9, 0.6, 0.1, 1));
  EXPECT_TRUE(near(crane.joint("Hook/Ring").box->size, {0.2, 0.04, 0.2}));

  const Asset cut(
      scene(R"(<difference><cylinder radius="1" height="5" axis="x"/><sphere/></difference>)"));
  EXPECT_TRUE(near(cut.joint("#1").box->size, {5, 2, 2}));
  EXPECT_FALSE(cut.joint("#2").box);
}

TEST(MeshCraft, AFragmentGetsOneRootForEachTarget) {
  const Asset fragment(seed("meshcraft/fragment.mc3.xml"));
  EXPECT_THAT(fragment.joint_names(), ElementsAre("Ball"));
  EXPECT_TRUE(near(fragment.position("Hop", 0.75, "Ball"), {0, 0.625, 0}));
}

TEST(MeshCraft, AFragmentWarnsOfARotationThatItKeysInPart) {
  const auto turning = [](std::string_view axis) {
    return channel("B", fmt::format("rotation.{}", axis), key(0, 9));
  };
  EXPECT_THAT(Asset(scene("", turning("x") + turning("y") + turning("y"))).warnings(),
              ElementsAre(HasSubstr("only some rotation axes of 'B'")));
  EXPECT_TRUE(Asset(scene("", turning("x") + turning("y") + turning("z"))).warnings().empty());
  EXPECT_TRUE(Asset(scene(R"(<box name="B"/>)", turning("x"))).warnings().empty());
}

TEST(MeshCraft, ASceneWithoutActionsDeclaresWhatOtherFilesMayKey) {
  const auto still = [](const std::string& objects) {
    return Asset(R"(<mc3><materials><material id="m" roughness="0.25"/></materials><objects>)" +
                 objects + "</objects></mc3>");
  };
  const Asset few = still(R"(<box name="B" material="m"/><box name="Bare"/><box/>)");
  EXPECT_EQ(few.rig().properties().size(), 13 + 6 + 1);
  EXPECT_THAT(few.rig().properties(),
              testing::Contains(anim::Property{"B", "material.roughness", 0.25}));

  const Asset many = still(repeated(R"(<box name="B" material="m"/>)", 1000));
  EXPECT_EQ(many.rig().properties().size(), 1000 + 258 * 12);
  EXPECT_THAT(many.warnings(), ElementsAre(HasSubstr("'B#258' and later objects")));
}

TEST(MeshCraft, ASharedNameMovesEveryObjectThatHasIt) {
  const Asset twins(scene(R"(<box name="B" position="-1 0 0"/><box name="B" position="1 0 0"/>)",
                          channel("B", "position.y", key(0, 2))));
  EXPECT_TRUE(near(twins.position("A", 0, "B#0"), {-1, 2, 0}));
  EXPECT_TRUE(near(twins.position("A", 0, "B#1"), {1, 2, 0}));
  EXPECT_THAT(twins.warnings(), ElementsAre(HasSubstr("2 objects are named 'B'")));
}

TEST(MeshCraft, TakesPaddedNumbersAndKeywordsInAnyCase) {
  const Asset clean(seed("meshcraft/crane.mc3.xml"));
  const std::map<std::string, std::string> forms{{R"(value="90")", "VALUE=\"\u00A0 90.0 \""},
                                                 {"cubic", "Cubic"},
                                                 {"<deform", "<Deform"},
                                                 {"rotation.z", "Rotation.Z"},
                                                 {R"(loop="true")", R"(loop="YES")"},
                                                 {"centimeter", "Centimeters"},
                                                 {"0 0 100", " 0,0, 100 "},
                                                 {"ZXY", "zxy"}};
  for (const auto& [from, to] : forms)
    EXPECT_TRUE(Asset(crane_with(from, to)).same_as(clean)) << to;
}

TEST(MeshCraft, WarnsOfWhateverItSkipsOrGuesses) {
  const auto warning = [](std::string_view from, std::string_view to) {
    return Asset(crane_with(from, to)).warnings().at(0);
  };
  EXPECT_EQ(warning(R"(target="Jib")", R"(target="Jbi")"),
            "a:25: a channel is skipped: unknown target 'Jbi'; did you mean 'Jib'?");
  EXPECT_THAT(warning("rotation.z", "rotation_z"), HasSubstr("did you mean 'rotation.z'?"));
  EXPECT_THAT(warning("cubic", "bezier"), HasSubstr("'bezier' is not linear, step or cubic"));
  EXPECT_THAT(warning("interp=", "ease="), HasSubstr("unknown attribute 'ease'"));
  EXPECT_THAT(warning(R"( value="720")", ""), HasSubstr("missing value is 0"));
  EXPECT_THAT(warning("<torus", "<doughnut"), HasSubstr("unknown element 'doughnut'"));
  EXPECT_THAT(warning(R"( material="paint")", ""), HasSubstr("'Jib' has no material"));
  EXPECT_THAT(warning(R"( name="Swing")", ""), HasSubstr("an action with no name"));
  EXPECT_THAT(warning("ZXY", "ZZY"), HasSubstr("is read as XYZ"));
  EXPECT_THAT(warning(" unit=", " units="), HasSubstr("unknown attribute 'units' of 'mc3'"));
  EXPECT_THAT(warning(" position=", " postion="), HasSubstr("unknown attribute 'postion'"));
  EXPECT_THAT(warning(" metallic=", " metalic="), HasSubstr("unknown attribute 'metalic'"));
  EXPECT_THAT(warning("<actions>", "<action/><actions>"), HasSubstr("unknown element 'action'"));
}

TEST(MeshCraft, WarnsOfATimeOrASpeedThatItClamps) {
  const std::string ranges = R"(<clip start="-1" end="5"/><clip end="0" playback_rate="0"/>)";
  EXPECT_THAT(Asset(replaced(scene("<box/>", ranges), "duration", R"(time_scale="-1" duration)"))
                  .warnings(),
              ElementsAre("a:1: the time_scale -1 is out of range, and is read as 0.001",
                          HasSubstr("start -1"), HasSubstr("end 5"), HasSubstr("playback_rate 0")));
}

TEST(MeshCraft, NeverReadsABadValueAsADefault) {
  const auto fault = [](auto from, auto to) { return refusal(crane_with(from, to)); };
  EXPECT_EQ(fault("-50.5", "-50,5"), "a:32: value: '-50,5' has a decimal comma; write '-50.5'");
  EXPECT_THAT(fault("0 0 100", "0,5 100"),
              StartsWith("a:15: position: '0,5 100' seems to have a decimal comma"));
  EXPECT_THAT(fault(R"("1.5")", R"("1,5")"), HasSubstr("decimal comma"));
  EXPECT_EQ(fault("0 0 100", "0 100"), "a:15: position: '0 100' has 2 numbers, not 3");
  EXPECT_EQ(fault("720", "inf"), "a:28: value: 'inf' is not a finite number");
  EXPECT_THAT(fault(R"(loop="true")", R"(loop="maybe")"), HasSubstr("not true or false"));
  EXPECT_THAT(fault("centimeter", "furlong"), HasSubstr("not one of meter, centimeter, inch"));
  EXPECT_THAT(fault(R"(end="1.5")", R"(end="0.1")"), HasSubstr("before its start"));
  EXPECT_THAT(fault("</group>", "</box>"), StartsWith("a:20: malformed XML"));
}

TEST(MeshCraft, KeepsToTheLimits) {
  EXPECT_THAT(refusal(scene(repeated("<group>", 600) + repeated("</group>", 600))),
              HasSubstr("limit of 512"));
  EXPECT_THAT(refusal(crane_with("<torus", R"(<instance definition="hook"/><torus)")),
              HasSubstr("an instance of itself"));
  std::string doubling;
  for (int level = 0; level < 40; ++level) {
    doubling += fmt::format(R"(<definition id="{}">{}</definition>)", level,
                            repeated(fmt::format(R"(<instance definition="{}"/>)", level + 1), 2));
  }
  EXPECT_THAT(refusal(replaced(crane_with("<definitions>", "<definitions>" + doubling),
                               R"(definition="hook")", R"(definition="0")")),
              HasSubstr("limit of 100000 objects"));
  const std::string ranges =
      repeated("<clip/>", 2000) + channel("B", "scale.x", repeated(key(1, 1), 2000));
  EXPECT_THAT(refusal(scene(R"(<box name="B"/>)", ranges)),
              HasSubstr("the limit for a file of this size"));
}

TEST(MeshCraft, ASceneTooLargeForARigKeepsWhatMoves) {
  const Asset town(scene(R"(<group name="G"><box name="B"/></group>)" + repeated("<box/>", 2000),
                         channel("B", "visible", key(0, 0))));
  EXPECT_THAT(town.joint_names(), ElementsAre("G", "B"));
  EXPECT_THAT(town.warnings(), ElementsAre(HasSubstr("2000 objects")));
}

TEST(MeshCraft, IncludesComeOnlyFromItsOwnFolder) {
  const ScratchFolder folder;
  const auto including = [](std::string_view file) {
    return fmt::format(R"(<mc3><include file="{}"/></mc3>)", file);
  };
  const auto text_with = [](std::string_view file) {
    return replaced(scene(R"(<instance name="I" definition="hook"/>)"), "<objects>",
                    fmt::format(R"(<include file="{}"/><objects>)", file));
  };
  const auto import_with = [&](std::string_view file) {
    return formats::import_file(folder.write("asset/main.mc3.xml", text_with(file)));
  };
  folder.write("outside.xml", seed("meshcraft/crane.mc3.xml"));
  folder.write("asset/lib/crane.xml", seed("meshcraft/crane.mc3.xml"));
  folder.write("asset/lib/all.xml", including("crane.xml"));
  folder.write("asset/loop.xml", including("./loop.xml"));
  folder.write("asset/bad.xml", crane_with("0.3\" metallic", "x\" metallic"));
  EXPECT_THAT(Asset(import_with("lib/all.xml")).joint_names(), ElementsAre("I", "I/Ring"));
  EXPECT_THAT(import_with("loop.xml").error().message, HasSubstr("includes itself"));
  EXPECT_THAT(import_with("bad.xml").error().message, HasSubstr(":bad.xml:4: roughness"));
  EXPECT_EQ(import_with("../outside.xml").error().code, ErrorCode::kForbidden);
  EXPECT_THAT(refusal(text_with("examples/assets/hero.mc3.xml")), HasSubstr("an uploaded asset"));
}

float degrees_of(const Asset& asset, std::string_view clip, std::string_view joint,
                 std::size_t axis, float time) {
  const std::vector<anim::JointCurves>& joints = asset.clip(clip).joints;
  const auto& rotation = std::ranges::find(joints, joint, &anim::JointCurves::joint)->rotation;
  return glm::degrees(anim::sample(std::get<anim::EulerCurve>(rotation).angles[axis], time));
}

Asset from_corpus(const std::string& stem) {
  return Asset(formats::import_file(corpus_folder() / "meshcraft" / (stem + ".mc3.xml")));
}

TEST(Corpus, MeshCraftSamplesHoldNothingUnknown) {
  SKIP_WITHOUT_CORPUS();
  const auto files = formats::list_asset_files(corpus_folder() / "meshcraft");
  for (const std::filesystem::path& file : *files) {
    EXPECT_THAT(Asset(formats::import_file(file)).warnings(),
                testing::Each(testing::Not(HasSubstr("the unknown"))));
  }
}

TEST(Corpus, MeshCraftSamplesMatchTheirWorkedValues) {
  SKIP_WITHOUT_CORPUS();
  const Asset shapes = from_corpus("animation_test");
  const anim::ScalarCurve& pulse = shapes.clip("Pulse").joints.at(0).scale[0];
  EXPECT_NEAR(anim::sample(pulse, 0.1F), 1.36192, 1e-4);
  EXPECT_NEAR(anim::sample(pulse, 0.25F), 1.875, 1e-4);
  EXPECT_NEAR(anim::sample(pulse, 0.4F), 2.13512, 1e-4);
  // 2 s after its start it has looped once, and is 0.5 s into its second pass.
  EXPECT_EQ(shapes.clip("Spin").duration, 1.5);
  EXPECT_NEAR(degrees_of(shapes, "Spin", shapes.clip("Spin").joints.at(0).joint, 1, 0.5), 120,
              1e-3);

  const Asset demo = from_corpus("animation_demo");
  EXPECT_NEAR(demo.position("Showcase", 0.25, "Ball").y, 3.39536, 1e-4);
  EXPECT_NEAR(demo.position("Showcase", 0.5, "Ball").y, 4.30135, 1e-4);
  EXPECT_TRUE(turned(from_corpus("rotation_convention_export"), "RotatedBox",
                     {0.05213, 0.36324, -0.18015, 0.91263}));

  const Asset human = from_corpus("human");
  for (const auto& [time, angle] :
       std::map<float, float>{{0.1, -37.8429}, {0.2, -63.1795}, {0.4, -8.5}, {1, -13.0629}}) {
    EXPECT_NEAR(degrees_of(human, "Walk", "LKneeJoint", 0, time), angle, 1e-3);
  }
  for (const auto& [time, height] :
       std::map<float, float>{{0.15, -0.27099}, {0.7, 1.2}, {1.1, -0.68151}}) {
    EXPECT_NEAR(human.position("Jump", time, "Root").y, height, 1e-4);
  }
  EXPECT_TRUE(near(human.position("Walk", 0.2, "LAnkleJoint"), {-0.06298, 0.28936, 0.28579}));
  EXPECT_TRUE(near(human.position("Walk", 0.2, "RWristJoint"), {0.18487, 0.91413, -0.01518}));
  EXPECT_TRUE(near(human.position("Walk", 0.2, "HeadJoint"), {0.00067, 1.57507, 0.07601}));
  EXPECT_TRUE(near(human.position("Jump", 0.7, "LAnkleJoint"), {-0.1, 1.29894, 0.07213}));
  EXPECT_TRUE(near(human.position("Jump", 0.7, "RWristJoint"), {0.185, 2.14649, -0.27663}));
  EXPECT_TRUE(near(human.position("Jump", 0.7, "HeadJoint"), {0, 2.75418, -0.0343}));
}

}  // namespace
}  // namespace posewire::test
