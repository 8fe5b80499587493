// What holds for every format, and BVH.
#include <fstream>
#include <map>
#include <sstream>

#include "common/assets/assets.h"
#include "common/files/files.h"
#include "server/content/formats/numbers.h"
#include "server/content/formats/text.h"
#include "server/content/formats/unique_names.h"
#include "tests/server/content/formats/fixtures.h"
#include "tests/support/files.h"

namespace posewire::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

TEST(Import, NumbersAreStrictButMayBePadded) {
  EXPECT_EQ(*formats::parse_number(" +.5e1\t"), 5);
  EXPECT_EQ(*formats::parse_integer("012.0"), 12);
  EXPECT_EQ(formats::parse_number("1,5").error().message, "'1,5' has a decimal comma; write '1.5'");
  for (const char* bad : {"", "1.5m", "1 2", "nan", "-inf", "1e999", "+-1", "0x10"}) {
    EXPECT_FALSE(formats::parse_number(bad)) << bad;
  }
  EXPECT_FALSE(formats::parse_float("2e9"));
  EXPECT_FALSE(formats::parse_integer("1.5"));
}

TEST(Import, SharedAndEmptyNamesGetTheirIndex) {
  EXPECT_THAT(formats::unique_names({"a", "", "a", "a#2", "b"}),
              ElementsAre("a#0", "#1", "a#2#2", "a#2", "b"));
}

TEST(Import, AFileCutOffAnywhereIsRefusedInOneLine) {
  for (const char* name :
       {"bvh/arm.bvh", "gltf/arm.gltf", "gltf/arm.glb", "meshcraft/crane.mc3.xml"}) {
    const std::string whole = seed(name);
    // The last number of a BVH file is still a number when it is cut short.
    for (std::size_t length = 0; length + 4 < whole.size(); length += 1 + length / 200) {
      const std::string message = refusal(whole.substr(0, length));
      ASSERT_THAT(message, StartsWith("a:")) << name << " cut to " << length;
      ASSERT_EQ(message.find('\n'), std::string::npos);
    }
  }
}

TEST(Import, SaysWhyAFileIsNotAnAsset) {
  EXPECT_EQ(refusal(" \n"), "a: the file is empty");
  EXPECT_THAT(refusal("```json\n{}"), EndsWith("file; it starts with '```json'"));
  EXPECT_THAT(refusal("\n<html/>"), StartsWith("a:2: the root element 'html'"));
  EXPECT_THAT(refusal("{}"), HasSubstr("JSON but not glTF"));
  EXPECT_THAT(refusal(seed("bvh/arm.bvh"), {.scale = -1}), HasSubstr("the scale -1"));
  const Error missing = formats::import_file("no such.bvh").error();
  EXPECT_EQ(missing.code, ErrorCode::kNotFound);
  EXPECT_THAT(missing.message, StartsWith("no such.bvh: cannot open it"));
}

TEST(Import, AFileOverTheSizeLimitIsRefusedUnread) {
  const ScratchFolder folder;
  const fs::path file = folder.write("huge.bvh", "HIERARCHY");
  fs::resize_file(file, limits::kFileBytes + 1);
  EXPECT_EQ(formats::import_file(file).error().code, ErrorCode::kLimit);
}

TEST(Import, TheNameComesFromTheFileAndTheFormatFromTheContent) {
  const ScratchFolder folder;
  const fs::path file = folder.write("mes données/Côté gauche.MC3.XML", seed("bvh/arm.bvh"));
  EXPECT_EQ(Asset(formats::import_file(file)).bundle().name, "Côté gauche");
  EXPECT_EQ(Asset(formats::import_file(file, {.name = "arm"})).bundle().name, "arm");
}

TEST(Import, ScaleMultipliesEveryLength) {
  const Asset plain(seed("meshcraft/crane.mc3.xml"));
  const Asset doubled(seed("meshcraft/crane.mc3.xml"), {.scale = 2});
  EXPECT_TRUE(
      near(doubled.position("Swing", 0.7, "Hook"), 2.0F * plain.position("Swing", 0.7, "Hook")));
  EXPECT_TRUE(near(doubled.joint("Jib").box->size, {4, 0.4, 0.2}));
  EXPECT_TRUE(near(Asset(seed("gltf/arm.gltf"), {.scale = 2}).position("cubic move", 1, "tip"),
                   {4, 4, 10}));
}

TEST(Import, ReadsItsOwnBundles) {
  const Asset original(seed("gltf/arm.gltf"));
  const Asset copy(text_of(wire::encode(original.bundle())), {.scale = 2});
  EXPECT_EQ(copy.clip_names(), original.clip_names());
  EXPECT_TRUE(near(copy.position("cubic move", 1, "tip"), {4, 4, 10}));
}

TEST(Import, AFolderListsOnlyItsAnimationFilesInOrder) {
  const ScratchFolder folder;
  const fs::path damaged = folder.write("a.GLB", "");
  const fs::path misnamed = folder.write("b.txt", seed("bvh/arm.bvh"));
  const fs::path fragment = folder.write("c.xml", seed("meshcraft/fragment.mc3.xml"));
  folder.write("arm.bin", std::string(64, '\0'));
  folder.write("LICENSE", "Free as in returnable");
  folder.write("icon.svg", "<svg/>");
  folder.write("scenario.json", R"({"assets": []})");
  folder.write("._b.bvh", "left by a file manager");
  folder.write("textures/skin.png", "");
  EXPECT_THAT(*formats::list_asset_files(folder.path()), ElementsAre(damaged, misnamed, fragment));
  EXPECT_THAT(*formats::list_asset_files(misnamed), ElementsAre(misnamed));
  EXPECT_FALSE(formats::list_asset_files(folder.path() / "textures"));
  EXPECT_FALSE(formats::list_asset_files(folder.path() / "missing"));
}

TEST(Import, AFolderIsSniffedInAnyLetterCase) {
  const ScratchFolder folder;
  const fs::path scene = folder.write("a.xml", "<MC3><Objects><Box/></Objects></MC3>");
  const fs::path model = folder.write("b.xml", "<Roblox/>");
  const fs::path module = folder.write("c.txt", "return {keyframes = {}}");
  EXPECT_THAT(*formats::list_asset_files(folder.path()), ElementsAre(scene, model, module));
}

TEST(Bvh, RotationsMultiplyInEachJointsOwnOrderAndPositionsReplaceTheOffset) {
  const Asset arm(seed("bvh/arm.bvh"));
  EXPECT_THAT(arm.joint_names(), ElementsAre("Hips", "Upper Arm", "Hand"));
  EXPECT_EQ(arm.clip("").duration, 1);
  EXPECT_TRUE(near(arm.position("", 0, "Hand"), {1, 3, 0}));
  EXPECT_TRUE(near(arm.position("", 0.25, "Upper Arm"), {0.5 + 0.70711, 1.25 + 0.70711, 0}));
  EXPECT_TRUE(near(arm.position("", 0.5, "Hand"), {1, 2.5, 2}));
  EXPECT_TRUE(near(arm.position("", 1, "Hand"), {2, 4, 0}));
}

TEST(Bvh, SkippedFramesMoveTheStart) {
  const Asset arm(seed("bvh/arm.bvh"), {.skip_frames = 1});
  EXPECT_EQ(arm.clip("").duration, 0.5);
  EXPECT_TRUE(near(arm.position("", 0, "Hand"), {1, 2.5, 2}));
  EXPECT_EQ(refusal(seed("bvh/arm.bvh"), {.skip_frames = 3}),
            "a:22: skipping 3 frames leaves none of the 3");
}

TEST(Bvh, TakesTheFormsThatExportersWrite) {
  const std::string clean = seed("bvh/arm.bvh");
  const std::map<std::string, std::string> forms{
      {"HIERARCHY\nROOT Hips\n{", "\nhierarchy\nRoot Hips {"},
      {"End Site", "End site"},
      {"Xposition", "XPOSITION"},
      {"Frames: 3\nFrame Time: 0.5", "frames :3\nFrame  time:\t.5"},
      {"\t\t\tCHANNELS 0\n", ""},
      {"OFFSET 1.0 0.0", "OFFSET\u00A0+1e0\u00A0-0.0000"},
      {"1.0 1.5 0.0 90.0 ", "1.0 1.5 0.0\n90.0 "},
  };
  for (const auto& [from, to] : forms) {
    EXPECT_TRUE(Asset(replaced(clean, from, to)).same_as(Asset(clean))) << to;
  }
}

TEST(Bvh, TakesSeveralRootsRepeatedNamesAndNoFrames) {
  const Asset pair(
      "HIERARCHY ROOT a { OFFSET 0 0 0 CHANNELS 1 Xscale } ROOT a { OFFSET 1 0 0 }\n"
      "MOTION Frames: 0 Frame Time: 0");
  EXPECT_THAT(pair.joint_names(), ElementsAre("a#0", "a#1"));
  EXPECT_TRUE(pair.bundle().clips.empty());
}

TEST(Bvh, NamesTheLineAndCauseOfAFault) {
  const auto fault = [](std::string_view from, std::string_view to) {
    return refusal(replaced(seed("bvh/arm.bvh"), from, to));
  };
  const Asset longer(replaced(seed("bvh/arm.bvh"), "Frames: 3", "Frames: 2"));
  EXPECT_TRUE(longer.same_as(Asset(seed("bvh/arm.bvh"))));
  EXPECT_EQ(longer.warnings(),
            std::vector<std::string>{"a:22: the frame count is 2 but 3 rows follow; all are read"});
  EXPECT_THAT(fault("Frames: 3", "Frames: 4000000000000"), EndsWith("is the file cut off?"));
  EXPECT_EQ(fault("1.0 1.5 ", "1.0 "),
            "a:25: frame 1 has 8 numbers but the hierarchy has 9 channels");
  EXPECT_EQ(fault("1.5", "1,5"), "a:25: '1,5' has a decimal comma; write '1.5'");
  EXPECT_EQ(fault("1.5", "NaN"), "a:25: 'NaN' is not a finite number");
  EXPECT_EQ(fault("Time: 0.5", "Time: 0"), "a:23: the frame time 0 is not above 0");
  EXPECT_EQ(fault("Yposition", "Xposition"), "a:5: the channel 'Xposition' is listed twice");
  EXPECT_THAT(fault("Yposition", "Wposition"), StartsWith("a:5: expected a channel"));
}

TEST(Bvh, KeepsToTheLimits) {
  const std::string root = "HIERARCHY ROOT a { OFFSET 0 0 0 ";
  EXPECT_THAT(refusal(root + repeated("JOINT b { OFFSET 0 0 0 ", 600)), HasSubstr("limit of 512"));
  EXPECT_THAT(refusal(root + repeated("JOINT b { OFFSET 0 0 0 } ", 1024)),
              HasSubstr("1024 joints"));
}

float size_of(const Asset& asset) {
  glm::vec3 low(limits::kMagnitude);
  glm::vec3 high(-limits::kMagnitude);
  for (const anim::Joint& joint : asset.rig().joints()) {
    const glm::vec3 position = asset.at({}, 0, joint.name).position;
    low = glm::min(low, position);
    high = glm::max(high, position);
  }
  return glm::distance(low, high);
}

TEST(Corpus, EveryExpectedPoseMatches) {
  SKIP_WITHOUT_CORPUS();
  std::map<std::string, std::pair<Asset, float>> loaded;
  const auto load = [&](const std::string& name) -> const auto& {
    if (!loaded.contains(name)) {
      const Asset asset(formats::import_file(corpus_folder() / name));
      loaded.try_emplace(name, asset, size_of(asset));
    }
    return loaded.at(name);
  };
  std::ifstream table(corpus_folder() / "poses.csv");
  std::size_t rows = 0;
  std::string line;
  for (std::getline(table, line); std::getline(table, line); ++rows) {
    std::vector<std::string> cells;
    std::istringstream fields(line);
    for (std::string cell; std::getline(fields, cell, ',');) cells.push_back(cell);
    const anim::Clip& clip = *load(cells[0]).first.bundle().clips.at(std::stoul(cells[2])).clip;
    const auto& [rig, size] = load(cells[1].empty() ? cells[0] : cells[1]);
    const glm::vec3 expected(std::stof(cells[5]), std::stof(cells[6]), std::stof(cells[7]));
    const float within = std::max(2e-4F * size, 2e-6F);
    ASSERT_TRUE(near(rig.at(clip, std::stod(cells[3]), cells[4]).position, expected, within))
        << line;
  }
  EXPECT_GT(rows, 1000);
}

}  // namespace
}  // namespace posewire::test
