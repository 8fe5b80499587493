#include <gmock/gmock.h>

#include <fstream>
#include <sstream>

#include "common/files/files.h"
#include "tests/server/content/formats/fixtures.h"
#include "tests/support/files.h"
#include "tests/support/require.h"

namespace posewire::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string crane() {
  return std::string(
      text_of(require(read_file("tests/server/content/formats/fixtures/crane.fbx"))));
}

Result<formats::Imported> import_fbx(const std::string& text) {
  const ScratchFolder folder;
  return formats::import_file(folder.write("a.fbx", text));
}

TEST(Fbx, IsInMetresWithYUpAndFollowsPivotsAndInheritance) {
  const Asset asset(import_fbx(crane()));
  EXPECT_THAT(asset.warnings(), ElementsAre());
  EXPECT_THAT(asset.joint_names(), ElementsAre("Base", "Boom", "Tip", "Hook"));
  EXPECT_NEAR(asset.clip("Slew").duration, 2.0 / 30, 1e-6);
  EXPECT_TRUE(near(asset.position("Slew", 0, "Tip"), {2.54F, 2.54F, -2.54F}));
  EXPECT_TRUE(near(asset.position("Slew", 0, "Hook"), {2.54F, 1.27F, -2.54F}));
  EXPECT_TRUE(near(asset.position("Slew", 1, "Base"), {2.54F, 2.54F, 2.54F}));
  EXPECT_TRUE(near(asset.position("Slew", 1, "Tip"), {2.54F, 2.54F, 2.54F}));
  EXPECT_TRUE(asset.same_as(Asset(import_fbx("\xEF\xBB\xBF" + crane()))));
}

TEST(Fbx, NamesWhatItCannotRead) {
  const auto warnings = [](std::string_view from, std::string_view to) {
    return Asset(import_fbx(replaced(crane(), from, to))).warnings();
  };
  EXPECT_THAT(warnings("AnimationCurveNode: 7",
                       "AnimationLayer: 20, \"AnimLayer::Nod\", \"\" {\n}\nAnimationCurveNode: 7"),
              ElementsAre(HasSubstr("several animation layers")));
  EXPECT_THAT(warnings("AnimCurveNode::R", "AnimCurveNode::RotationPivot"),
              ElementsAre(HasSubstr("keys on RotationPivot")));
  EXPECT_THAT(
      warnings("\"TimeMode\", \"enum\", \"\", \"\",6", "\"TimeMode\", \"enum\", \"\", \"\",1"),
      ElementsAre(HasSubstr("export with the animation baked")));
  EXPECT_THAT(import_fbx(replaced(crane(), "FBXVersion: 7400", "FBXVersion: 6100")).error().message,
              HasSubstr("FBX 6.1 or older"));
  EXPECT_THAT(import_fbx(crane().substr(0, 1500)).error().message, HasSubstr("damaged or cut off"));
  EXPECT_THAT(refusal(crane()),
              HasSubstr("not read from an upload; convert it with 'posewire convert"));
}

TEST(Fbx, AFileThatBreaksTheReaderHarmsOnlyThat) {
  // Nodes that are each other's children send assimp round for ever.
  EXPECT_THAT(import_fbx(replaced(crane(), "C: \"OO\",6,5", "C: \"OO\",1,4\nC: \"OO\",6,5"))
                  .error()
                  .message,
              testing::AnyOf(HasSubstr("the FBX reader crashed"), HasSubstr("AddressSanitizer"),
                             HasSubstr("ABORTING")));
}

TEST(Fbx, MatchesTheCorpusOrSaysWhyNot) {
  SKIP_WITHOUT_CORPUS();
  std::ifstream table(corpus_folder() / "fbx/poses.csv");
  std::map<std::string, std::vector<std::vector<std::string>>> files;
  for (std::string line; std::getline(table, line);) {
    std::istringstream cells(line);
    std::vector<std::string> row;
    for (std::string cell; std::getline(cells, cell, ',');) row.push_back(cell);
    if (row.at(0) != "file") files[row[0]].push_back(row);
  }
  ASSERT_GE(files.size(), 7U);
  for (const auto& [file, rows] : files) {
    if (file.find("6100") != std::string::npos) continue;
    const Asset asset(formats::import_file(corpus_folder() / file));
    glm::vec3 low(kInfinity);
    glm::vec3 high(-kInfinity);
    float worst = 0;
    for (const auto& row : rows) {
      const glm::vec3 expected(std::stof(row.at(5)), std::stof(row.at(6)), std::stof(row.at(7)));
      worst = std::max(worst,
                       glm::distance(asset.position(row[2], std::stod(row[3]), row[4]), expected));
      low = glm::min(low, expected);
      high = glm::max(high, expected);
    }
    if (file.starts_with("fbx/max_")) {
      EXPECT_THAT(asset.warnings(), testing::Contains(HasSubstr("whatever their tangents")));
    } else {
      EXPECT_LT(worst, 0.005 * glm::distance(low, high)) << file;
    }
  }
}

}  // namespace
}  // namespace posewire::test
