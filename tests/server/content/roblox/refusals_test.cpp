// Damaged, hostile and oddly saved models.
#include <gmock/gmock.h>

#include <limits>

#include "tests/server/content/roblox/fixtures.h"

namespace posewire::test {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

Items door() {
  return {part("Frame"), part("Leaf"), joint("Motor6D", "Frame", "Leaf"),
          sequence({keyframe(0.25F, {pose("Leaf", turn(40, {0, 1, 0}))})}).with("Loop", false)};
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  EXPECT_THAT(text, HasSubstr(std::string(from)));
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

Chunk folders(const std::vector<std::int32_t>& referents, std::int32_t number = 0) {
  return {"INST", packed(number) + counted("Folder") +
                      packed('\0', static_cast<std::uint32_t>(referents.size())) +
                      referent_column(referents)};
}

Chunk parents(const std::vector<std::int32_t>& children, const std::vector<std::int32_t>& of) {
  return {"PRNT", packed('\0', static_cast<std::uint32_t>(children.size())) +
                      referent_column(children) + referent_column(of)};
}

TEST(RobloxRefusal, EveryCutOffFile) {
  std::vector<std::string> files{to_xml(door())};
  for (const Packing packing : kPackings) files.push_back(to_binary(to_chunks(door()), packing));
  for (const std::string_view file : files) {
    for (std::size_t length = 0; length < file.size(); ++length) {
      ASSERT_THAT(refusal(file.substr(0, length)).message,
                  AllOf(StartsWith("a:"), Not(HasSubstr("\n"))));
    }
  }
}

TEST(RobloxRefusal, EveryCutOffChunk) {
  const std::vector<Chunk> whole = to_chunks(door());
  for (std::size_t index = 0; index < whole.size(); ++index) {
    std::vector<Chunk> chunks = whole;
    chunks[index].payload.pop_back();
    EXPECT_THAT(refusal(to_binary(chunks, Packing::kLz4)).message,
                AllOf(StartsWith("a:byte "),
                      HasSubstr("chunk '" + whole[index].name + "': it is cut off")));
  }
}

TEST(RobloxRefusal, BadValuesInClips) {
  const auto keyed = [](const Item& item) { return Items{sequence({keyframe(0, {item})})}; };
  expect_refused({sequence({keyframe(kNan, {})})}, "Time: ");
  expect_refused({sequence({keyframe(2e6F, {})})}, "the duration");
  expect_refused({sequence({}).with("Priority", Token{6})}, "6 is not a known Priority");
  expect_refused({sequence({}).with("Loop", 1.0F)}, "Loop: it is a number, not a bool");
  expect_refused(keyed(pose("A", {{0, kNan, 0}})), "finite");
  expect_refused(keyed(pose("A", {.rotation = {0, 0.5F, 0.5F, 0}})), "not a rotation");
  expect_refused(keyed(pose("A").with("EasingStyle", Token{6})), "6 is not a known EasingStyle");
  expect_refused(keyed(pose("A").with("EasingDirection", Token{3})), "known EasingDirection");
  expect_refused(keyed(pose(std::string(300, 'x'))), "over the limit of 256 bytes");
}

TEST(RobloxRefusal, BadCurves) {
  const std::string key = packed('\1', '\0', 1.0F, 0.0F, 0.0F);
  const std::vector<std::pair<std::string, std::string>> cases{
      {packed(1, -1) + key, "ValuesAndTimes: it is cut off"},
      {packed(3, 0), "version 3 of the curve layout"},
      {packed(1, 1) + key + packed(1, 2, 0, 1), "1 values but 2 times"},
      {packed(1, 2) + key + key + packed(1, 2, 5, 4), "out of order"},
      {packed(1, 1) + key + packed(0, 0.0F, 1, 1.0F), "tick rate"},
      {packed(1, 1, '\3'), "3 is not a known interpolation mode"},
      {packed(1, 1, '\1', '\0', kNan), "out of range"}};
  for (const auto& [blob, cause] : cases) {
    const Item curve = Item("FloatCurve", "JawDrop").with("ValuesAndTimes", Blob{blob});
    expect_refused({Item("CurveAnimation", "C", {Item("Folder", "FaceControls", {curve})})}, cause);
  }
}

TEST(RobloxRefusal, JointsThatDoNotMakeATree) {
  expect_refused({part("A"), part("B"), joint("Motor6D", "A", "B"), joint("Motor6D", "B", "A")},
                 "form a cycle");
  expect_refused({part("A"), joint("Motor6D", "A", "A")}, "form a cycle");
  expect_refused({part("A")}, "no rig and no animation");
}

TEST(RobloxRefusal, ABadPartMattersOnlyInARig) {
  const Item broken = part("Rock").with("size", glm::vec3(kNan));
  EXPECT_EQ(load({broken, sequence({})}).bundle.clips.size(), 1);
  expect_refused({broken, part("A"), joint("Motor6D", "A", "Rock")}, "size: ");
}

TEST(RobloxRefusal, TooManyJointsOrRigs) {
  const Items bones(limits::kJoints + 1, Item("Bone", "B"));
  expect_refused({part("Mesh", bones)}, "the rig has 1026 joints; the limit is 1024");
  expect_refused(Items(1025, part("Mesh", {bones[0]})), "over the limit of 1024 rigs");
  Items poses;
  while (poses.size() <= limits::kJoints) poses.push_back(pose(std::to_string(poses.size())));
  expect_refused({sequence({keyframe(0, poses)})}, "the clip is over the limit of 1024 joints");
}

TEST(RobloxRefusal, ChunksThatContradictEachOther) {
  const Chunk name{"PROP", packed(0) + counted("Name") + '\1' + counted("N")};
  const std::vector<std::pair<std::vector<Chunk>, std::string>> cases{
      {{folders({0, 1}), parents({0, 1}, {1, 0})}, "2 instances are their own ancestors"},
      {{folders({0, 1}), parents({0, 1, 1}, {-1, -1, 0})}, "instance 1 has two parents"},
      {{folders({0}), parents({0}, {7})}, "has not been declared"},
      {{folders({0, 0})}, "instance 0 is null or declared twice"},
      {{folders({0}), folders({1})}, "class 0 is declared twice"},
      {{name}, "class 0 has not been declared"},
      {{folders({0}), name, name}, "Name is given twice"},
      {{folders({0}), {"PROP", packed(0) + counted("Name") + packed('\x1C', 0)}},
       "no shared string 0"},
      {{{"INST", packed(0) + counted("Part") + packed('\0', -1)}}, "over the limit of 1000000"},
      {{{"INST", packed(0) + counted("Part") + packed('\0', 1'000'000)}}, "it is cut off"}};
  for (const auto& [chunks, cause] : cases) {
    EXPECT_THAT(refusal(to_binary(chunks)).message, HasSubstr(cause));
  }
}

TEST(RobloxRefusal, NestingPastTheLimit) {
  const auto nested = [](std::size_t depth) {
    std::vector<std::int32_t> children;
    std::vector<std::int32_t> above;
    while (children.size() < depth) {
      above.push_back(static_cast<std::int32_t>(children.size()) - 1);
      children.push_back(above.back() + 1);
    }
    return refusal(to_binary({folders(children), parents(children, above)}, Packing::kZstd));
  };
  EXPECT_THAT(nested(limits::kNesting).message, HasSubstr("no rig and no animation"));
  EXPECT_EQ(nested(limits::kNesting + 1).code, ErrorCode::kLimit);
}

TEST(RobloxRefusal, StatedSizesAreNotTrusted) {
  constexpr std::size_t kSizeOffset = 40;
  for (const Packing packing : {Packing::kLz4, Packing::kZstd}) {
    const auto stating = [packing](std::uint32_t size) {
      return refusal(to_binary({{"META", std::string(100, 'x')}}, packing)
                         .replace(kSizeOffset, 4, packed(size)));
    };
    EXPECT_THAT(stating(99).message, HasSubstr("data is damaged"));
    EXPECT_THAT(stating(101).message, HasSubstr("data is damaged"));
    EXPECT_THAT(stating(200'000'000).message, HasSubstr("cannot hold the stated 200000000"));
    EXPECT_EQ(stating(0xFFFFFFFF).code, ErrorCode::kLimit);
  }
}

TEST(RobloxRefusal, ExpansionIsLimitedOverTheWholeFile) {
  const std::string one = to_binary({{"META", std::string(1 << 20, 'x')}}, Packing::kZstd);
  constexpr std::size_t kHeader = 32;
  constexpr std::size_t kEnd = 25;
  std::string bomb = one;
  for (int more = 0; more < 256; ++more)
    bomb.insert(kHeader, one, kHeader, one.size() - kHeader - kEnd);
  EXPECT_THAT(refusal(bomb).message, HasSubstr("expands over the limit of 268435456 bytes"));
}

TEST(RobloxRefusal, ADamagedHeader) {
  const std::string file = to_binary(to_chunks(door()));
  EXPECT_THAT(refusal(replaced(file, "\r\n", "\n")).message, HasSubstr("was it copied as text?"));
  EXPECT_THAT(refusal(std::string(file).replace(14, 1, "\1")).message, HasSubstr("version 1"));
}

TEST(RobloxXml, ABadValueIsNamedWithItsLine) {
  const std::string xml = to_xml({sequence({keyframe(0.25F, {pose("A")})}).with("Loop", true)});
  EXPECT_EQ(refusal(replaced(xml, "0.25", "0,25")).message,
            "a:7: Time: '0,25' has a decimal comma; write '0.25'");
  EXPECT_EQ(refusal(replaced(xml, "true", "maybe")).message,
            "a:4: Loop: 'maybe' is not true or false");
  EXPECT_EQ(refusal(replaced(xml, "<R11>1</R11>", "")).message,
            "a:10: CFrame: R11: a number is missing");
  EXPECT_EQ(refusal(replaced(xml, "float", "flaot")).message,
            "a:7: Time: its type 'flaot' is unknown");
  EXPECT_THAT(load(replaced(xml, "Time", "Tmie")).warnings,
              ElementsAre("a:7: skipped the unknown Keyframe property 'Tmie'"));
}

TEST(RobloxXml, OrdinaryVariationChangesNothing) {
  const std::string xml = to_xml(door());
  for (const std::string& variant :
       {"\xEF\xBB\xBF<?xml version='1.0'?>\r\n" + replaced(xml, "\n", "\r\n"),
        replaced(xml, "0.25<", " +2.5E-001\n<!-- s --><"), replaced(xml, "false", " False "),
        replaced(xml, "Motor6D", "MOTOR6D"), replaced(xml, "Item", "item"),
        replaced(xml, "\"Time\"", "' time '"), replaced(xml, ">Leaf</Ref>", "> Leaf </Ref>")}) {
    expect_same(load(variant).bundle, load(xml).bundle);
  }
}

TEST(RobloxBinary, UnknownChunksAndTypesAreSkippedAndOldNamesAreLatin1) {
  std::vector<Chunk> chunks = to_chunks({sequence({}, "Saut\xE9")});
  chunks.push_back({"SIGN", "whatever"});
  chunks.push_back({"PROP", packed(1) + counted("UniqueId") + "\x1F????"});
  EXPECT_EQ(load(to_binary(chunks)).bundle.clips.at(0).name, "Sauté");
}

TEST(RobloxBinary, OneByteRotationsNameTheirAxes) {
  const auto with_code = [](char code) {
    const std::string file = to_binary(to_chunks({sequence({keyframe(0, {pose("A")})})}));
    return replaced(file, "CFrame\x10\x02", "CFrame\x10"s + code);
  };
  const glm::quat turned =
      transform_at(*load(with_code(0x09)).bundle.clips[0].clip, "A", 0).rotation;
  EXPECT_CLOSE(turned * glm::vec3(1, 2, 3), 3, 1, 2);
  for (const char code : {'\x01', '\x04', '\x25', '\xFF'}) {
    EXPECT_THAT(refusal(with_code(code)).message, HasSubstr("not a rotation"));
  }
}

}  // namespace
}  // namespace posewire::test
