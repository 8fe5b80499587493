#include "common/base/base64.h"
#include "tests/server/content/formats/fixtures.h"
#include "tests/support/files.h"

namespace posewire::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::string arm_with(std::string_view from, std::string_view to) {
  return replaced(seed("gltf/arm.gltf"), from, to);
}

std::string document(const std::string& members) {
  return R"({"asset": {"version": "2.0"}, )" + members + "}";
}

// The sample's buffer, as its text has it.
std::string embedded_uri() {
  const std::string text = seed("gltf/arm.gltf");
  const std::size_t start = text.find("data:");
  return text.substr(start, text.find('"', start) - start);
}

TEST(Gltf, TheRigIsWhatCanMoveAndItsAncestorsWithParentsFirst) {
  const Asset arm(seed("gltf/arm.gltf"));
  EXPECT_THAT(arm.joint_names(), ElementsAre("#2", "arm#1", "tip", "arm#3"));
  EXPECT_TRUE(arm.warnings().empty());
  EXPECT_TRUE(Asset(seed("gltf/arm.glb")).same_as(arm));
}

TEST(Gltf, SamplesEveryKindOfChannelAndAccessor) {
  const Asset arm(seed("gltf/arm.gltf"));
  EXPECT_TRUE(near(arm.position("packed", 0.5, "tip"), {1.4142, 1.4142, 5}));
  EXPECT_TRUE(near(arm.position("negated", 0.5, "tip"), {1.4142, 1.4142, 5}));
  // Half of 2, and an eighth of the tangent 4 times the 2 s that it spans.
  EXPECT_TRUE(near(arm.position("cubic move", 1, "tip"), {2, 2, 5}));
  // The quaternion is (0, 0, 0.6036, 0.8536) before it is normalised.
  EXPECT_TRUE(near(arm.position("cubic turn", 1, "tip"), {0.66667, 1.88562, 5}));
  EXPECT_TRUE(near(arm.position("sparse", 0.25, "tip"), {2, 1, 5}));
  EXPECT_TRUE(near(arm.position("late", 0.25, "tip"), {2, 1, 5}));
  EXPECT_TRUE(near(arm.position("late", 1.5, "tip"), {2, 2, 5}));
  EXPECT_EQ(arm.clip("late").duration, 2);
  EXPECT_TRUE(near(arm.position("step", 0.999, "tip"), {2, 0, 5}));
  EXPECT_TRUE(near(arm.position("step", 1, "tip"), {4, 0, 5}));
}

TEST(Gltf, VisibilityMaterialsAndMorphsAreProperties) {
  const Asset arm(seed("gltf/arm.gltf"));
  EXPECT_EQ(arm.property("blink", 0.49, "tip", "visible"), 1);
  EXPECT_EQ(arm.property("blink", 0.5, "tip", "visible"), 0);
  EXPECT_EQ(arm.property("blink", 1, "tip", "visible"), 1);
  EXPECT_EQ(arm.property("tint", 0.25, "paint", "material.baseColor.r"), 0.75);
  EXPECT_EQ(arm.property("step", 0, "paint", "material.baseColor.g"), 1);
  EXPECT_EQ(arm.property("morph", 0.5, "tip", "weights.smile"), 0.5);
  EXPECT_EQ(arm.property("morph", 0.5, "tip", "weights.1"), 0.75);
  EXPECT_EQ(arm.property("step", 0, "tip", "weights.smile"), 0.25);
}

TEST(Gltf, ExtrasGiveLoopPriorityAndMarkersWhenTheyAreSound) {
  const Asset arm(seed("gltf/arm.gltf"));
  EXPECT_TRUE(arm.clip("packed").looped);
  EXPECT_EQ(arm.clip("packed").priority, Priority::kIdle);
  EXPECT_THAT(arm.clip("packed").markers, ElementsAre(Marker{"step", 0.5, "left"}));
  EXPECT_FALSE(Asset(arm_with(R"("loop": true)", R"("loop": [1])")).clip("packed").looped);
}

TEST(Gltf, MeshesBecomeBoxesOnTheJointThatCarriesThem) {
  const anim::Box own = *Asset(seed("gltf/arm.gltf")).joint("tip").box;
  EXPECT_TRUE(near(own.size, {4, 2, 2}));
  EXPECT_TRUE(near(own.offset.translation, {2, 0, 0}));
  EXPECT_EQ(own.color, glm::vec4(0, 1, 0, 1));

  const Asset held(replaced(arm_with(R"({"name": "camera"})", R"({"mesh": 0, "scale": [1, 3, 1]})"),
                            R"("translation": [0, 1, 0])", R"("children": [4])"));
  EXPECT_TRUE(near(held.joint("arm#3").box->size, {4, 6, 2}));
  EXPECT_FALSE(Asset(arm_with(R"("POSITION": 14)", R"("POSITION": 99)")).joint("tip").box);
}

TEST(Gltf, AMirroringMatrixBecomesANegativeScale) {
  const Asset mirror(document(R"("nodes": [
      {"matrix": [0,2,0,0, 2,0,0,0, 0,0,2,0, 0,0,1,1], "children": [1]}, {"translation": [1,2,3]}])"));
  EXPECT_TRUE(near(mirror.at({}, 0, "#1").position, {4, 2, 7}));
}

TEST(Gltf, KeywordsMayBeInAnyCaseOrPadded) {
  const Asset clean(seed("gltf/arm.gltf"));
  EXPECT_TRUE(Asset(arm_with("CUBICSPLINE", "CubicSpline")).same_as(clean));
  EXPECT_TRUE(Asset(arm_with(R"("SCALAR")", R"(" scalar ")")).same_as(clean));
  EXPECT_TRUE(Asset(arm_with(R"("translation")", R"("Translation")")).same_as(clean));
  EXPECT_TRUE(Asset(arm_with(R"("count": 2)", R"("count": 2.0)")).same_as(clean));
}

TEST(Gltf, WarnsOfChannelsThatItSkips) {
  const Asset arm(arm_with("/nodes/1/translation", "/cameras/0/perspective/yfov"));
  EXPECT_THAT(arm.warnings(),
              ElementsAre(HasSubstr("[5].channels[0]: the channel on '/cameras/0")));
  EXPECT_EQ(arm.clip("late").duration, 2);
  EXPECT_THAT(Asset(arm_with(R"("rotation")", R"("twist")")).warnings(),
              ElementsAre(HasSubstr("unknown path 'twist'")));
}

TEST(Gltf, NamesThePathAndCauseOfAFault) {
  const auto fault = [](auto from, auto to) { return refusal(arm_with(from, to)); };
  EXPECT_EQ(fault("[2, 0, 0]", "[2, 0]"), "a:nodes[0].translation: expected 3 numbers but found 2");
  EXPECT_EQ(fault("[2, 0, 0]", R"([2, "0", 0])"),
            "a:nodes[0].translation[1]: expected a number but found the text '0'");
  EXPECT_THAT(fault("[2, 0, 0]", "[2, NaN, 0]"), testing::MatchesRegex("a:4: .* near '.*NaN.*"));
  EXPECT_THAT(fault("[0, 3]", "[0, 9]"), HasSubstr("refers to nodes[9], but there are only 5"));
  EXPECT_THAT(fault("[0, 3]", "[0, 3, 2]"), HasSubstr("the hierarchy has a cycle"));
  EXPECT_THAT(fault("[0, 3]", "[0, 0]"), HasSubstr("not a tree"));
  EXPECT_THAT(fault(R"("count": 2)", R"("count": 3)"),
              StartsWith("a:accessors[0]: its 3 elements"));
  EXPECT_THAT(fault(R"("byteLength": 8)", R"("byteLength": 8000)"),
              StartsWith("a:bufferViews[0]:"));
  EXPECT_THAT(fault(R"("STEP")", R"("CUBICSPLINE")"), HasSubstr("2 keys need 6 outputs"));
  EXPECT_THAT(fault(R"("STEP")", R"("SMOOTH")"), HasSubstr("'SMOOTH' is not LINEAR"));
  EXPECT_THAT(fault("base64,AAAAAAAA", "base64,AADA/wAA"), HasSubstr("element 0 holds -nan"));
  EXPECT_THAT(fault("base64,AAAAAAAA", "base64,AAAAQAAA"), HasSubstr("key 1 goes back"));
  EXPECT_THAT(fault("/materials/0", "/materials/7"), HasSubstr("materials[7], which is missing"));
  EXPECT_THAT(fault(R"("2.0")", R"("1.0")"), HasSubstr("only version 2"));
}

TEST(Gltf, KeepsToTheLimits) {
  EXPECT_THAT(refusal(document(R"("extras": )" + repeated("[", 100'000))),
              HasSubstr("limit of 512"));
  EXPECT_THAT(refusal(document(R"("nodes": [)" + repeated("{},", 1024) + "{}]")),
              HasSubstr("1024 joints"));
  // Zeros that the file does not store cost it nothing.
  EXPECT_THAT(refusal(arm_with(R"(5126, "count": 3, "type": "VEC3")",
                               R"(5126, "count": 900000000, "type": "VEC3")")),
              HasSubstr("the limit for a file of this size"));
}

TEST(Gltf, ReadsBuffersOnlyFromItsOwnFolder) {
  const ScratchFolder folder;
  const std::string uri = embedded_uri();
  const std::string buffer(text_of(*decode_base64(uri.substr(uri.find(',') + 1))));
  const std::filesystem::path outside = folder.write("outside.bin", buffer);
  folder.write("asset/data/é 1.bin", buffer);
  std::filesystem::create_symlink(outside, folder.path() / "asset/link.bin");
  const auto import_with = [&](const std::string& path) {
    return formats::import_file(folder.write("asset/arm.gltf", arm_with(uri, path)));
  };
  EXPECT_TRUE(Asset(import_with("data/%C3%A9%201.bin")).same_as(Asset(seed("gltf/arm.gltf"))));
  EXPECT_TRUE(import_with(R"(.\\data\\é 1.bin)"));
  for (const std::string& path : std::vector<std::string>{
           "../outside.bin", "%2e%2e/outside.bin", "data/../../outside.bin", "link.bin", outside}) {
    EXPECT_EQ(import_with(path).error().code, ErrorCode::kForbidden) << path;
  }
  EXPECT_THAT(import_with("gone.bin").error().message,
              HasSubstr("buffers[0].uri: 'gone.bin': cannot"));
  EXPECT_THAT(refusal(arm_with(uri, "README.md")),
              HasSubstr("an uploaded asset cannot refer to a file"));
}

TEST(Corpus, GltfEdgeCasesMatchTheirWorkedValues) {
  SKIP_WITHOUT_CORPUS();
  const Asset cases(formats::import_file(corpus_folder() / "gltf/edge_cases.gltf"));
  const auto tip = [&](std::string_view clip, double time) {
    return cases.position(clip, time, "tip.L");
  };
  EXPECT_TRUE(near(tip("short_quat", 0.5), {1.4142, 1.4142, 5}));
  EXPECT_TRUE(near(tip("negated_quat", 0.5), {1.4142, 1.4142, 5}));
  EXPECT_TRUE(near(tip("cubic_translation", 1), {2, 2, 5}));
  EXPECT_TRUE(near(tip("cubic_rotation", 1), {1.0434, 1.7063, 5}));
  EXPECT_TRUE(near(tip("sparse", 0.5), {2, 2, 5}));
  EXPECT_TRUE(near(tip("late_start", 0.25), {2, 1, 5}));
  EXPECT_TRUE(near(tip("late_start", 1.5), {2, 2, 5}));
  EXPECT_TRUE(near(tip("step_scale", 0.999), {2, 0, 5}));
  EXPECT_TRUE(near(tip("step_scale", 1), {4, 0, 5}));
  EXPECT_EQ(cases.property("pointer_visible", 0.5, "tip.L", "visible"), 0);
  EXPECT_EQ(cases.property("pointer_visible", 1, "tip.L", "visible"), 1);
  EXPECT_EQ(cases.property("pointer_color", 0.5, "material#0", "material.baseColor.b"), 0.5);
}

}  // namespace
}  // namespace posewire::test
