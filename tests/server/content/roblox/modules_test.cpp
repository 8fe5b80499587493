// Animation Converter modules.
#include <gmock/gmock.h>

#include "tests/server/content/roblox/fixtures.h"

namespace posewire::test {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view kWave = R"(return {
	Properties = {Looping = false, Priority = Enum.AnimationPriority.Action2},
	Keyframes = {
		[0.5] = {["HumanoidRootPart"] = {["Torso"] = {["Right Arm"] = {CFrame = CFrame.new(0, 2, 0)}}}},
		[0] = {["Torso"] = {["Right Arm"] = {}}},
	}
})";

// A module with this expression on its second line.
std::string posed(std::string_view cframe) {
  return "return {Keyframes = {[0] = {Arm = {\nCFrame = "s.append(cframe) + "\n}}}}";
}

Trs evaluate(std::string_view cframe) {
  return transform_at(*load(posed(cframe)).bundle.clips[0].clip, "Arm", 0);
}

TEST(RobloxModule, BecomesOneClipOnABuiltInRig) {
  const anim::Bundle bundle = load(kWave).bundle;
  EXPECT_EQ(bundle.full_name(bundle.clips.at(0).name), "a");
  EXPECT_EQ(bundle.rigs.at(0).rig->joints().size(), 7);
  const anim::Clip& clip = *bundle.clips[0].clip;
  EXPECT_EQ(clip.duration, 0.5);
  EXPECT_FALSE(clip.looped);
  EXPECT_EQ(clip.priority, Priority::kAction2);
  EXPECT_EQ(clip.joints.size(), 2) << "a bare pose is an identity key";
  EXPECT_CLOSE(transform_at(clip, "Right Arm", 0.25F).translation, 0, 1, 0);
}

TEST(RobloxModule, BareParentsCanBePlaceholders) {
  const anim::Clip clip = *load(kWave, {.bare_poses_are_placeholders = true}).bundle.clips[0].clip;
  ASSERT_EQ(clip.joints.size(), 1);
  EXPECT_THAT(curves_of(clip, "Right Arm").translation[0].times, ElementsAre(0, 0.5F));
}

TEST(RobloxModule, OtherSpellingsGiveTheSameClip) {
  const std::string table(kWave.substr(7));
  std::string utf16 = "\xFF\xFE";
  for (const char letter : kWave) utf16 += letter == '\n' ? "\r\0\n\0"s : std::string{letter, '\0'};
  const std::string list = R"(--[==[ return ]] ]==] RETURN { ['properties'] = {
      looping = FALSE; priority = "Action2" }; -- Listed, not keyed.
    keyframes = {
      {time = 0, Torso = {['Right\32\x41\u{72}\z   m'] = {cframe = cframe.identity}}, Head = nil},
      {["Time"] = 1/2, Torso = {[ [[Right Arm]] ] = {CFrame = CFrame.new(9, 9, 9),
                                                    CFrame = CFrame.new(0, 2, 0)}}};
    }};)";
  for (const std::string& text :
       {list, utf16, "Anim\u00A0=\u00A0" + table, "local x = " + table + "\nreturn x"}) {
    const formats::Imported imported = load(text);
    expect_same(imported.bundle, load(kWave).bundle);
    EXPECT_THAT(imported.warnings, testing::IsEmpty());
  }
}

TEST(RobloxModule, ARepeatedTimeKeepsTheLaterKeyframe) {
  const anim::Bundle bundle =
      load("return {Keyframes = {[1] = {Leg = {}}, [1.0] = {Arm = {}}}}").bundle;
  ASSERT_EQ(bundle.clips[0].clip->joints.size(), 1);
  EXPECT_EQ(bundle.clips[0].clip->joints[0].joint, "Arm");
}

TEST(RobloxModule, NumbersAndArithmeticFollowLua) {
  const std::vector<std::pair<std::string, float>> cases{
      {".5", 0.5},    {"5.", 5},     {"1e-2", 0.01},    {"2.5E+1", 25},
      {"0x1E-1", 29}, {"0b101", 5},  {"1_000", 1000},   {"- -3", 3},
      {"+3", 3},      {"1+2*3", 7},  {"(1+2)*3", 9},    {"8-2-1", 5},
      {"8/2/2", 2},   {"-2^2", -4},  {"2^3^2", 512},    {"2^-1*4", 2},
      {"-7%3", 2},    {"-7//2", -4}, {"1--[[x]]+1", 2}, {"math.pi/math.rad(45)", 4}};
  for (const auto& [text, value] : cases) {
    EXPECT_FLOAT_EQ(evaluate("CFrame.new(" + text + ", 0, 0)").translation.x, value) << text;
  }
}

TEST(RobloxModule, ConstructorsAndProductsFollowRoblox) {
  const glm::quat x = glm::angleAxis(0.1F, glm::vec3(1, 0, 0));
  const glm::quat y = glm::angleAxis(0.2F, glm::vec3(0, 1, 0));
  const glm::quat z = glm::angleAxis(0.3F, glm::vec3(0, 0, 1));
  const Rigid quarter = turn(90, {0, 0, 1}, {1, 2, 3});
  const std::vector<std::pair<std::string, Rigid>> cases{
      {"CFrame.new()", {}},
      {"CFrame.Angles(.1, .2, .3)", {.rotation = x * y * z}},
      {"CFrame.fromEulerAnglesXYZ(.1, .2, .3)", {.rotation = x * y * z}},
      {"CFrame.fromOrientation(.1, .2, .3)", {.rotation = y * x * z}},
      {"CFrame.fromEulerAnglesYXZ(.1, .2, .3)", {.rotation = y * x * z}},
      {"CFrame.new(1, 2, 3, 0, 0, 5, 5)", quarter},
      {"CFrame.new(1, 2, 3, 0, -1, 0, 1, 0, 0, 0, 0, 1)", quarter},
      {"CFrame.new(1, 2, 3) * CFrame.Angles(0, 0, math.rad(90))", quarter},
      {"CFrame.Angles(0, 0, math.pi / 2) * (CFrame.new(2, -1, 3) * CFrame.identity)", quarter}};
  for (const auto& [text, wanted] : cases) {
    const Trs found = evaluate(text);
    EXPECT_CLOSE(found.translation, wanted.translation) << text;
    EXPECT_LT(angle_between(found.rotation, wanted.rotation), 1e-5) << text;
  }
}

TEST(RobloxModule, AnythingElseIsRefusedWithItsLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"require(1234)", "'require' is not allowed"},
      {"os.execute('ls')", "'os.execute' is not allowed"},
      {"function() end", "'function' is not allowed"},
      {"CFrame.new(math.huge, 0, 0)", "'math.huge' is not allowed"},
      {"CFrame.new():Inverse()", "but found ':'"},
      {"CFrame.new(0, 1,5, 0)", "decimal comma"},
      {"CFrame.Angles(math.rad(5,7), 0, 0)", "decimal comma"},
      {"CFrame.Angles(1, 2)", "takes 3 numbers, not 2"},
      {"CFrame.new(1/0, 0, 0)", "not finite"},
      {"CFrame.new(1e999, 0, 0)", "out of range"},
      {"CFrame.new(1e30, 0, 0)", "out of range"},
      {"CFrame.new(1e9, 0, 0) * CFrame.new(1e9, 0, 0)", "out of range"},
      {"CFrame.new(1.2.3, 0, 0)", "'1.2.3' is not a number"},
      {"CFrame.new(0xG, 0, 0)", "'0xG' is not a number"},
      {"CFrame.new('1', 0, 0)", "expected a number"},
      {"CFrame.new(0, 0, 0, 0, 0, 0, 0)", "the quaternion is zero"},
      {"CFrame.new(0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, -1)", "not a rotation"},
      {"CFrame.new() * 2", "two numbers or two CFrames"},
      {"\u201Cx\u201D", "but found '\u201C'"},
      {"7", "CFrame must be a CFrame"},
      {"{0, 0, 0}", "not in Animation Converter's layout"},
      {"nil, SubPoses = {}", "not in Animation Converter's layout"},
      {"nil, {}", "needs a name"},
      {"nil, [''] = {}", "the pose name is empty"},
      {"'open", "a string never ends"},
      {"'\\999'", "malformed escape"},
      {"--[[ open", "never ends"},
      {std::string(100'000, '('), "nested over the limit"},
      {std::string(100'000, '{'), "nested over the limit"}};
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT(refusal(posed(text)).message, AllOf(StartsWith("a:2: "), HasSubstr(cause)));
  }
}

TEST(RobloxModule, AWrongShapeIsRefused) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"return 5", "a:1: the module's value is not a table"},
      {"return {}", "has no Keyframes"},
      {"print('x')\nreturn {Keyframes = {}}", "a:1: expected 'return {', but found 'print'"},
      {"x = {Keyframes = {}}\nprint(x)", "a:2: expected nothing after the table"},
      {"x = {Keyframes = {}}\nreturn y", "a:2: expected 'x', but found 'y'"},
      {"return {Keyframes = {{Arm = {}}}}", "neither a number as its key nor a Time"},
      {"return {Keyframes = {[0,5] = {}}}", "decimal comma"},
      {"return {Keyframes = {{Time = 0,5}}}", "decimal comma"},
      {"return {Keyframes = {[1e30] = {}}}", "Time: 1e+30 is out of range"},
      {"return {Properties = {Looping = 1}}", "Looping must be true or false"},
      {"return {Properties = {Priority = Enum.AnimationPriority.Top}}", "from Core to Action4"}};
  for (const auto& [text, cause] : cases) EXPECT_THAT(refusal(text).message, HasSubstr(cause));
  for (std::size_t length = 0; length < kWave.size(); ++length) {
    EXPECT_THAT(refusal(kWave.substr(0, length)).message, StartsWith("a:"));
  }
}

TEST(RobloxModule, UnknownFieldsWarn) {
  EXPECT_THAT(
      load("return {Properties = {Fps = 30},\nKeyframes = {[0] = {Arm = {CFrme = 1}}}}").warnings,
      ElementsAre("a:1: skipped the unknown field 'Fps'",
                  "a:2: skipped the unknown field 'CFrme'"));
}

TEST(RobloxModule, IsFoundInAModuleScriptOfAModel) {
  const auto script = [](const std::string& name, std::string_view source) {
    return Item("ModuleScript", name).with("Source", std::string(source));
  };
  const formats::Imported imported =
      load({script("Utility", "return function(Keyframes) end"), script("Wave", kWave),
            script("Broken", "return {\nKeyframes = {load()}}")});
  ASSERT_EQ(imported.bundle.clips.size(), 1);
  EXPECT_EQ(imported.bundle.clips[0].name, "Wave");
  EXPECT_EQ(*imported.bundle.clips[0].clip, *load(kWave).bundle.clips[0].clip);
  EXPECT_THAT(imported.warnings,
              ElementsAre(HasSubstr("skipped 'Broken':2: 'load' is not allowed")));
}

}  // namespace
}  // namespace posewire::test
