// VRM, meshopt, and the names and mirrors that a glTF may write in more than one way.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <meshoptimizer.h>

#include "common/assets/assets.h"
#include "common/base/base64.h"
#include "server/retarget/retarget.h"
#include "tests/server/content/formats/fixtures.h"
#include "tests/support/require.h"

namespace posewire::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Accessor 0 is the times 0 and 1; 1 is two vectors, from 0 to (1, -1, 1); 2 is a quarter turn
// about -Z.
constexpr std::array<float, 16> kNumbers{0, 1, 0, 0, 0, 1, -1,          1,
                                         0, 0, 0, 1, 0, 0, -0.7071068F, 0.7071068F};

std::string buffer_of(ByteView bytes) {
  return fmt::format(R"({{"byteLength": {}, "uri": "data:;base64,{}"}})", bytes.size(),
                     encode_base64(bytes));
}

std::string plain_buffer() {
  Bytes bytes(sizeof kNumbers);
  std::memcpy(bytes.data(), kNumbers.data(), bytes.size());
  return buffer_of(bytes);
}

std::string extended(const std::string& members, const std::string& buffers = plain_buffer(),
                     const std::string& view = "") {
  return R"({"asset": {"version": "2.0"}, )" + members + R"(, "buffers": [)" + buffers +
         R"(], "bufferViews": [{"buffer": 0, "byteLength": 64)" + view + R"(}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR"},
                  {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC3"},
                  {"bufferView": 0, "byteOffset": 32, "componentType": 5126, "count": 2, "type": "VEC4"}]})";
}

std::string animation(std::initializer_list<std::pair<int, std::string_view>> targets) {
  std::string channels;
  for (const auto& [node, path] : targets)
    channels += fmt::format(R"({}{{"sampler": {}, "target": {{"node": {}, "path": "{}"}}}})",
                            channels.empty() ? "" : ",", path == "rotation" ? 1 : 0, node, path);
  return R"("animations": [{"name": "A", "samplers": [{"input": 0, "output": 1}, {"input": 0, "output": 2}], "channels": [)" +
         channels + "]}]";
}

TEST(Vrm, AnAnimationPlaysOnEitherVersionWithItsExpressions) {
  const Asset wave(extended(
      R"("nodes": [{"name": "h", "translation": [0, 1, 0], "children": [1]}, {"name": "a", "translation": [-0.2, 0.5, 0]}, {"name": "e"}],
    "extensions": {"VRMC_vrm_animation": {"humanoid": {"humanBones": {"hips": {"node": 0}, "rightUpperArm": {"node": 1}}},
                                          "expressions": {"preset": {"happy": {"node": 2}}}}}, )" +
      animation({{1, "rotation"}, {2, "translation"}})));
  EXPECT_THAT(wave.joint_names(), ElementsAre("h", "a"));
  EXPECT_TRUE(wave.clip("A").always_retarget);

  const std::string body =
      R"("nodes": [{"name": "Pelvis", "translation": [0, 1, 0], "children": [1]}, {"name": "Arm", "translation": [-0.2, 0.5, 0], "children": [2]},
      {"name": "Elbow", "translation": [-0.3, 0, 0]}, {"name": "Face", "mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {}, "targets": [{}, {}]}], "extras": {"targetNames": ["Frown", "Smile"]}}], "extensions": )";
  for (
      const char* extension :
      {R"({"VRMC_vrm": {"humanoid": {"humanBones": {"hips": {"node": 0}, "rightUpperArm": {"node": 1}, "rightLowerArm": {"node": 2}}},
            "expressions": {"preset": {"happy": {"morphTargetBinds": [{"node": 3, "index": 1, "weight": 0.8}]}}}}})",
       R"({"VRM": {"humanoid": {"humanBones": [{"bone": "hips", "node": 0}, {"bone": "rightUpperArm", "node": 1}, {"bone": "rightLowerArm", "node": 2}]},
            "blendShapeMaster": {"blendShapeGroups": [{"presetName": "joy", "binds": [{"mesh": 0, "index": 1, "weight": 80}]}]}}})"}) {
    const Asset avatar(text_of(wire::encode(Asset(extended(body + extension)).bundle())));
    const auto clip = require(retarget::retarget({wave.rig(), wave.bundle().clips[0].clip},
                                                 {avatar.rig(), nullptr}))
                          .clip;
    EXPECT_TRUE(near(avatar.at(*clip, 1, "Elbow").position, {-0.2F, 1.8F, 0}));
    const anim::Pose pose = anim::sample(*clip, avatar.rig(), 0.5);
    EXPECT_FLOAT_EQ(
        pose.properties()[avatar.rig().find_property("VRM", "expression.happy").value()], 0.5F);
    EXPECT_FLOAT_EQ(pose.properties()[avatar.rig().find_property("Face", "weights.Smile").value()],
                    0.4F);
  }
}

TEST(Vrm, AFaultyExtensionLeavesASoundGltf) {
  const Asset asset(extended(
      R"("nodes": [{"name": "a"}], "extensions": {"VRMC_vrm": {"humanoid": {"humanBones": {"hips": {"node": 9}}}}})"));
  EXPECT_THAT(asset.warnings(),
              ElementsAre(HasSubstr("humanBones.hips.node: it refers to nodes[9]")));
}

TEST(Meshopt, IsDecodedOrElseItsFallbackIsRead) {
  Bytes packed(meshopt_encodeVertexBufferBound(16, 4));
  packed.resize(meshopt_encodeVertexBuffer(packed.data(), packed.size(), kNumbers.data(), 16, 4));
  const std::string members = R"("nodes": [{"name": "a"}], )" + animation({{0, "translation"}});
  const auto file = [&](const std::string& fallback,
                        const std::string& shape = R"("count": 16, "byteStride": 4)") {
    return extended(
        members, fallback + "," + buffer_of(packed),
        fmt::format(
            R"(, "extensions": {{"EXT_meshopt_compression": {{"buffer": 1, "byteLength": {}, "mode": "ATTRIBUTES", {}}}}})",
            packed.size(), shape));
  };
  const std::string absent = R"({"byteLength": 64})";
  EXPECT_TRUE(Asset(file(absent)).same_as(Asset(extended(members))));
  EXPECT_THAT(refusal(file(absent, R"("count": 16, "byteStride": 3)")),
              HasSubstr("cannot have 16 elements of 3 bytes"));
  EXPECT_THAT(refusal(file(absent, R"("count": 9999, "byteStride": 4)")),
              HasSubstr("damaged or cut off"));
  EXPECT_THAT(refusal(file(absent, R"("count": 900000000, "byteStride": 256)")),
              HasSubstr("limit"));
  packed[0] |= 0x0F;  // A version that does not exist.
  EXPECT_THAT(refusal(file(absent)), HasSubstr("has no fallback"));
  EXPECT_TRUE(Asset(file(plain_buffer())).same_as(Asset(extended(members))));
}

TEST(Gltf, WarnsOfARequiredExtensionThatItDoesNotKnow) {
  EXPECT_THAT(
      Asset(extended(R"("nodes": [{}], "extensionsRequired": ["KHR_texture_basisu", "ACME_rigs"])"))
          .warnings(),
      ElementsAre(HasSubstr("extensionsRequired[1]: the file requires 'ACME_rigs'")));
}

TEST(Gltf, ANodeOutsideTheRigTakesNoJointsName) {
  const Asset asset(extended(
      R"("nodes": [{"name": "Hips", "children": [1]}, {"name": "Head"}, {"name": "Head"}], )" +
      animation({{1, "translation"}})));
  EXPECT_THAT(asset.joint_names(), ElementsAre("Hips", "Head"));
  EXPECT_TRUE(near(asset.position("A", 1, "Head"), {1, -1, 1}));
  EXPECT_EQ(require(wire::decode_rig(wire::encode(asset.rig()))).find_joint("Head#1"), 1U);
}

TEST(Gltf, AMatrixMirrorsTheAxisThatItSeemsTo) {
  const Asset asset(extended(
      R"("nodes": [{"name": "a", "matrix": [1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]}])"));
  EXPECT_EQ(asset.joint("a").rest, (Trs{.scale = {1, -1, 1}}));
}

}  // namespace
}  // namespace posewire::test
