// Every text importer, on files in the encodings that people save.
#include <fmt/format.h>

#include <array>

#include "server/content/formats/text.h"
#include "tests/server/content/formats/fixtures.h"
#include "tests/support/files.h"

namespace posewire::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

// 頭表, whose last byte is a backslash in ASCII.
constexpr std::string_view kShiftJisHead = "\x93\xAA\x95\x5C";

// A sample for each text importer, with a joint renamed so that its encoding matters.
std::vector<std::string> samples_with(const std::string& name) {
  return {replaced(seed("bvh/arm.bvh"), "Hand", name), replaced(seed("gltf/arm.gltf"), "tip", name),
          replaced(seed("meshcraft/crane.mc3.xml"), "Tower", name),
          replaced(seed("roblox_xml/sequence.rbxmx"), "[Head]", "[" + name + "]"),
          replaced(seed("roblox_module/keyed.lua"), "Right Arm\"] = {C", name + "\"] = {C")};
}

std::string with_each(std::string_view text, char letter, std::string_view instead) {
  std::string result;
  for (const char next : text) result += next == letter ? instead : std::string_view(&next, 1);
  return result;
}

std::string widened(std::string_view latin1, std::size_t zeros_before, std::size_t zeros_after) {
  std::string result;
  for (const char next : latin1)
    result.append(zeros_before, 0).append(1, next).append(zeros_after, 0);
  return result;
}

// The box is on line 3.
std::string declaring(std::string_view encoding, std::string_view name) {
  return fmt::format(
      "<?xml version='1.0' encoding='{}'?>\r\n<mc3><objects>\r\n<box name='{}'/></objects></mc3>",
      encoding, name);
}

TEST(Encoding, EveryImporterGivesTheSameAssetForAnyEncodingAndLineEnds) {
  const std::vector<std::string> utf8 = samples_with("Épaule è");
  const std::vector<std::string> latin1 = samples_with("\xC9paule \xE8");
  const std::vector<std::string> other = samples_with("Épaule é");
  for (std::size_t format = 0; format < utf8.size(); ++format) {
    const Asset clean(utf8[format]);
    ASSERT_FALSE(Asset(other[format]).same_as(clean)) << format;
    const std::vector<std::string> unicode{"\xEF\xBB\xBF" + utf8[format],
                                           "\xEF\xBB\xBF\xEF\xBB\xBF" + utf8[format],
                                           "\xFF\xFE" + widened(latin1[format], 0, 1),
                                           "\xFE\xFF" + widened(latin1[format], 1, 0),
                                           "\xFF\xFE\0\0"s + widened(latin1[format], 0, 3),
                                           "\0\0\xFE\xFF"s + widened(latin1[format], 3, 0),
                                           widened(latin1[format], 0, 1),
                                           widened(latin1[format], 1, 0),
                                           widened(latin1[format], 0, 3),
                                           widened(latin1[format], 3, 0),
                                           widened(latin1[format], 0, 1) + "\x1A",
                                           widened(latin1[format], 0, 3) + "\x1A",
                                           with_each(utf8[format], '\n', "\r\n"),
                                           with_each(utf8[format], '\n', "\r"),
                                           with_each(utf8[format], '\n', " \t\n\n") + "\x1A",
                                           utf8[format] + std::string(100'000, '\0')};
    for (std::size_t variant = 0; variant < unicode.size(); ++variant) {
      const Asset asset(unicode[variant]);
      EXPECT_TRUE(asset.same_as(clean)) << format << ", " << variant;
      EXPECT_EQ(asset.warnings().size(), clean.warnings().size()) << format << ", " << variant;
    }
    for (const std::string& variant : {latin1[format], "\xEF\xBB\xBF" + latin1[format]}) {
      const Asset asset(variant);
      EXPECT_TRUE(asset.same_as(clean)) << format;
      EXPECT_THAT(asset.warnings(), testing::Contains(HasSubstr("was read as Windows-1252")));
    }
  }
}

TEST(Encoding, Utf8IsKnownByOneLetterAmongWordsThatLookLikeLatin1Prose) {
  const std::string text = repeated("the rotation and the position of the action ", 300) + "Tête";
  EXPECT_EQ(formats::decode_text(bytes_of(text)), text);
}

TEST(Encoding, DecodesShortTextsSurrogatesAndWindowsPunctuation) {
  EXPECT_EQ(formats::decode_text(Bytes{0xFF, 0xFE, 0x00, 0xD8, 0x3D, 0xD8, 0x83, 0xDC}),
            "\uFFFD💃");
  for (const auto& [bytes, text] : {std::pair{"it\x92s \x80", "it’s €"},
                                    {"Saut\xE9", "Sauté"},
                                    {"é", "é"},
                                    {"a", "a"},
                                    {"", ""}}) {
    EXPECT_EQ(formats::decode_text(bytes_of(bytes)), text);
  }
}

TEST(Encoding, XmlIsReadInTheEncodingItDeclares) {
  const std::vector<std::array<std::string_view, 3>> cases{
      {"Shift_JIS", kShiftJisHead, "頭表"},
      {"shift-jis", "Head", "Head"},
      {"EUC-JP", "\xC6\xAC\xC9\xBD\xA4\xA2", "頭表あ"},
      {"ISO-2022-JP", "\x1B$BF,\x1B(B", "頭"},
      {"windows-1251", "\xD0\xF3\xEA\xE0", "Рука"},
      {"ISO-8859-2", "Pa\xBE\x65", "Paže"},
      {"ISO-8859-1", "l\x92\xE9paule", "l’épaule"},
      {"UTF-16", "Tête", "Tête"},  // As .NET writes to a string.
      {"UTF-16", "Head", "Head"},
      {"us-ascii", "Tête", "Tête"},
      {"../no such", "Tête", "Tête"}};
  for (const auto& [encoding, bytes, name] : cases) {
    const Asset asset(declaring(encoding, bytes));
    EXPECT_THAT(asset.joint_names(), ElementsAre(name)) << encoding;
    EXPECT_THAT(asset.warnings(), IsEmpty()) << encoding;
  }
  EXPECT_THAT(Asset(declaring("Shift_JIS", kShiftJisHead) + "\x1A").joint_names(),
              ElementsAre("頭表"));
  const std::string roblox =
      replaced(seed("roblox_xml/sequence.rbxmx"), "[Nod]", fmt::format("[{}]", kShiftJisHead));
  EXPECT_THAT(Asset("<?xml version='1.0' encoding='Shift_JIS'?>" + roblox).clip_names(),
              ElementsAre("頭表"));
}

TEST(Encoding, XmlThatIsNotWhatItDeclaresIsRefusedAtTheLine) {
  EXPECT_EQ(refusal(declaring("Shift_JIS", "\x93\xAA\x93")),
            "a:3: the text is not in 'Shift_JIS', the encoding it declares");
  EXPECT_THAT(refusal(declaring("Shift_JIS", "\xFF")), StartsWith("a:3: the text is not in"));
  EXPECT_THAT(refusal(declaring("ISO-2022-JP", "\x1B$B)!\x1B(B")),
              StartsWith("a:3: the text is not in"));
}

TEST(Encoding, NoGuessIsSilent) {
  const Asset saved_again(declaring("Shift_JIS", "頭"));
  EXPECT_THAT(saved_again.joint_names(), ElementsAre("頭"));
  EXPECT_THAT(
      saved_again.warnings(),
      ElementsAre("a:1: it declares the encoding 'Shift_JIS' but is UTF-8, and was read as that"));

  for (const char* encoding : {"UTF-8", "ANSI"}) {
    EXPECT_THAT(Asset(declaring(encoding, "Zoë Ren\xE9")).warnings(),
                ElementsAre(StartsWith("a:3: byte 0xe9 is not UTF-8, so the whole file was read")));
  }
}

TEST(Encoding, AFaultKeepsItsLineInEveryEncoding) {
  const std::string fault = "'/>\r<box name='b' position='x";
  const std::string latin1 = declaring("ISO-8859-1", repeated("\xE9", 80) + fault);
  for (const std::string& file : {latin1, "\xFF\xFE" + widened(latin1, 0, 1),
                                  declaring("Shift_JIS", repeated(kShiftJisHead, 40) + fault)}) {
    EXPECT_THAT(refusal(file), StartsWith("a:4: position"));
  }
}

TEST(Encoding, AnIncludedFileHasItsOwn) {
  const ScratchFolder folder;
  const auto including = [&](std::string_view declaration, std::string_view name) {
    folder.write("part.xml", fmt::format("{}<mc3><definitions><definition id='d'><box name='{}'/>"
                                         "</definition></definitions></mc3>",
                                         declaration, name));
    return Asset(formats::import_file(folder.write(
        "main.mc3.xml",
        "<mc3><include file='part.xml'/><objects><instance name='é' definition='d'/></objects>"
        "</mc3>")));
  };
  EXPECT_THAT(including("<?xml version='1.0' encoding='Shift_JIS'?>", kShiftJisHead).joint_names(),
              ElementsAre("é", "é/頭表"));
  EXPECT_THAT(including("", "\xE8").warnings(), ElementsAre(HasSubstr("in part.xml:1: byte 0xe8")));
}

}  // namespace
}  // namespace posewire::test
