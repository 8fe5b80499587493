// Reading sets. What blends and machines then do is tested with the room.
#include <gmock/gmock.h>

#include "common/assets/assets.h"
#include "server/content/formats/import.h"
#include "tests/support/files.h"
#include "tests/support/require.h"

namespace posewire::formats {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class SetFile : public testing::Test {
 protected:
  SetFile() {
    std::filesystem::copy("examples/assets/hero.mc3.xml", folder.path());
    std::filesystem::create_directory(folder.path() / "takes");
    std::filesystem::copy("examples/sets/aim.mc3.xml", folder.path() / "takes");
  }

  std::filesystem::path write(const std::string& sections) const {
    return folder.write("hero.json",
                        R"({"posewire": 1, "source": {"path": "hero.mc3.xml"}, )" + sections + "}");
  }

  anim::Bundle read(const std::string& sections) const {
    return test::require(import_file(write(sections))).bundle;
  }

  // With the folder left out.
  std::string refusal(const std::string& sections) const {
    const Result<Imported> imported = import_file(write(sections));
    return imported ? "it loaded"
                    : imported.error().message.substr(folder.path().string().size() + 1);
  }

  static std::string blend(const std::string& samples, const std::string& more = "") {
    return R"("blends": {"B": {"parameters": ["speed"], )" + more + R"("samples": [)" + samples +
           "]}}";
  }

  static std::string machine(const std::string& transition) {
    return R"("machines": {"M": {"states": {"Ground": {"play": "Walk"}, "Air": {"play": "Jump"}}, "transitions": [)" +
           transition + "]}}";
  }

  test::ScratchFolder folder;
};

TEST_F(SetFile, GivesItsSourcesClipsAndChangesOrAddsToThem) {
  const anim::Bundle bundle = read(R"("clips": {
    "Jump": {"looped": true, "priority": "idle", "markers": [{"name": "land", "time": 1.6003, "value": "hard"},
                                                             {"name": "leave", "time": 0.4}]},
    "Leap": {"clip": "Jump"},
    "Up": {"path": "takes\\aim.mc3.xml", "retarget": false}})");
  EXPECT_EQ(bundle.full_name(bundle.rigs.at(0).name), "hero");
  ASSERT_EQ(bundle.clips.size(), 7);
  const anim::Clip& jump = *bundle.clips[3].clip;
  EXPECT_TRUE(jump.looped && jump.priority == Priority::kIdle);
  EXPECT_THAT(jump.markers,
              ElementsAre(Marker{"leave", 0.4}, Marker{"land", jump.duration, "hard"}));
  EXPECT_EQ(bundle.clips[5].name, "Leap");
  EXPECT_TRUE(bundle.clips[5].clip->markers.empty());
  EXPECT_EQ(bundle.clips[6].clip->joints.at(0).joint, "Chest");
}

TEST_F(SetFile, StartsAMachineInTheStateThatIsWrittenFirst) {
  const auto defined = std::get<anim::Machine>(read(machine("")).graphs.at(0).graph);
  EXPECT_EQ(defined.states.at(defined.start).name, "Ground");
}

TEST_F(SetFile, PlacesSamplesThatStayInPlaceByTheirPlantedFeet) {
  const std::string sections =
      blend(R"({"clip": "Idle"}, {"clip": "Walk"}, {"clip": "Walk", "speed": -0.5})");
  const auto samples = std::get<anim::Blend>(read(sections).graphs.at(0).graph).samples;
  EXPECT_EQ(samples[0].at.x, 0);
  EXPECT_NEAR(samples[1].at.x, 1.35, 0.1);
  EXPECT_NEAR(samples[2].at.x, -samples[1].at.x / 2, 1e-9);

  const anim::Bundle giant = test::require(import_file(write(sections), {.scale = 2})).bundle;
  EXPECT_NEAR(std::get<anim::Blend>(giant.graphs.at(0).graph).samples[1].at.x, 2 * samples[1].at.x,
              1e-6);
}

TEST_F(SetFile, PacksIntoABundleThatLoadsTheSame) {
  const anim::Bundle set = test::require(import_file("examples/sets/player.json")).bundle;
  const Bytes packed = wire::encode(set);
  EXPECT_EQ(wire::encode(test::require(import_bytes(packed, {"player"})).bundle), packed);
  EXPECT_EQ(set.graphs.size(), 3);
}

// Never make the fixture again: if this fails, a change has broken users' files.
TEST_F(SetFile, ABundleOfVersion2StillOpensWhole) {
  const anim::Bundle bundle =
      test::require(import_file("tests/fuzz/seeds/bundle/version2.pwb")).bundle;
  ASSERT_EQ(bundle.graphs.size(), 3);
  const auto& aim = std::get<anim::Blend>(bundle.graphs[0].graph);
  EXPECT_THAT(aim.parameters, ElementsAre("yaw", "pitch"));
  EXPECT_EQ(aim.samples.at(2).at, glm::dvec2(0, -30));
  EXPECT_EQ(bundle.clips.at(bundle.graphs[0].parts.at(2)).name, "Down");
  EXPECT_THAT(std::get<anim::Blend>(bundle.graphs[1].graph).sync_markers,
              ElementsAre("left", "right"));
  const auto& body = std::get<anim::Machine>(bundle.graphs[2].graph);
  EXPECT_EQ(body.states.at(body.start).name, "Ground");
  EXPECT_THAT(body.transitions,
              ElementsAre(anim::Machine::Transition{1, 0, "jump", {{"stamina", 0}}},
                          anim::Machine::Transition{0, 1, "", {}, 0.9, 0.2}));
}

TEST_F(SetFile, NamesThePlaceOfAnUnknownNameAndTheNearest) {
  EXPECT_EQ(refusal(R"("blend": {})"), "hero.json: unknown key 'blend'; did you mean 'blends'?");
  EXPECT_EQ(refusal(R"("clips": {"Walk": {"loop": true}})"),
            "hero.json:clips.Walk: unknown key 'loop'; did you mean 'looped'?");
  EXPECT_EQ(refusal(R"("clips": {"Wlak": {}})"),
            "hero.json:clips.Wlak: unknown clip 'Wlak'; did you mean 'Walk'?");
  EXPECT_EQ(refusal(blend(R"({"clip": "Rnu", "at": 1})")),
            "hero.json:blends.B.samples[0].clip: unknown clip 'Rnu'; did you mean 'Run'?");
  EXPECT_EQ(
      refusal(machine(R"({"from": "Air", "to": "Grund"})")),
      "hero.json:machines.M.transitions[0].to: unknown state 'Grund'; did you mean 'Ground'?");
  const std::string slip = machine(R"({"to": "Air", "when": [{"parameter": "sped", "above": 1}]})");
  EXPECT_THAT(
      refusal(blend(R"({"clip": "Run"})") + "," + slip),
      HasSubstr(
          "transitions[0].when[0].parameter: unknown parameter 'sped'; did you mean 'speed'?"));
  EXPECT_THAT(refusal(R"("parameters": ["spin"], )" + slip), HasSubstr("unknown parameter 'sped'"));
  EXPECT_EQ(
      refusal(R"("parameters": ["sped", "speed"], )" + blend(R"({"clip": "Run"})") + "," + slip),
      "it loaded");
}

TEST_F(SetFile, RefusesWhatCannotBePlayed) {
  EXPECT_EQ(refusal(blend(R"({"clip": "Walk", "at": 1}, {"clip": "Run", "at": [1]})")),
            "hero.json:blends.B.samples[1]: it coincides with samples[0], at 1");
  EXPECT_THAT(refusal(blend(R"({"clip": "Walk", "at": [1, 2]})")),
              HasSubstr("each of 1 parameters but found 2"));
  EXPECT_THAT(refusal(blend(R"({"clip": "Walk"})", R"("sync_markers": ["left"], )")),
              HasSubstr("sync_markers[0]: unknown marker"));
  EXPECT_THAT(refusal(machine(R"({"to": "Air", "when": [{"parameter": "p"}]})")),
              HasSubstr("needs 'above', 'below' or both"));
  EXPECT_THAT(refusal(R"("clips": {"Walk": {"markers": [{"name": "m", "time": 12}]}})"),
              HasSubstr("12 is outside the clip, which lasts 1 s"));
  EXPECT_THAT(refusal(R"("clips": {"Walk": {}, "Walk": {}})"),
              HasSubstr("clips.Walk: the key is given twice"));
  EXPECT_THAT(refusal(R"("machines": {"Walk": {"states": {"A": {"play": "Walk"}}}})"),
              HasSubstr("named 'Walk' already"));
  EXPECT_THAT(refusal(R"("clips": {"X": {"path": "gone.glb"}})"),
              HasSubstr("hero.json:clips.X.path: "));
  EXPECT_THAT(refusal("\n\"clips\": {},"), HasSubstr("hero.json:2: malformed JSON"));
}

TEST_F(SetFile, RefusesEveryKindOfCycle) {
  EXPECT_THAT(refusal(blend(R"({"clip": "B", "at": 0})")), HasSubstr("cycle"));
  EXPECT_THAT(refusal(R"("machines": {"M": {"states": {"A": {"play": "M"}}}})"),
              HasSubstr("cycle"));
  EXPECT_THAT(refusal(R"("clips": {"X": {"path": "hero.json"}})"), HasSubstr("cycle"));
}

TEST_F(SetFile, ThatIsSentAsDataReadsNoFile) {
  const Result<Imported> sent =
      import_bytes(bytes_of(R"({"posewire": 1, "source": {"path": "README.md"}})"), {"s"});
  ASSERT_FALSE(sent);
  EXPECT_THAT(sent.error().message, HasSubstr("posewire convert"));
}

TEST_F(SetFile, InAFolderStandsForItsNamesakeAndNamesItsFiles) {
  const std::filesystem::path set = write(R"("clips": {"Up": {"path": "takes/aim.mc3.xml"}})");
  EXPECT_THAT(*list_asset_files(folder.path()), ElementsAre(set));
  EXPECT_THAT(files_named_by(set),
              ElementsAre(folder.path() / "hero.mc3.xml", folder.path() / "takes/aim.mc3.xml"));
}

}  // namespace
}  // namespace posewire::formats
