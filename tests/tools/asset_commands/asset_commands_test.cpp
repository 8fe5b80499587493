// Runs inspect, sample and convert as a user does.
#include <gmock/gmock.h>
#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "server/support/cli/command.h"
#include "server/support/cli/output.h"
#include "tests/support/files.h"

namespace posewire::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

class AssetCommands : public testing::Test {
 protected:
  struct Ended {
    int code = 0;
    std::string out;
    std::string err;
  };

  AssetCommands() {
    for (const char* seed : {"bvh/arm.bvh", "gltf/arm.gltf", "meshcraft/fragment.mc3.xml"}) {
      std::filesystem::copy(std::filesystem::path("tests/fuzz/seeds") / seed, folder.path());
    }
  }

  Ended run(const std::string& arguments) const {
    const std::string line =
        "cd '" + folder.path().string() + "' && '" POSEWIRE_PROGRAM "' >out 2>err " + arguments;
    const int status = std::system(line.c_str());
    return {WEXITSTATUS(status), read("out"), read("err")};
  }

  std::string read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(folder.path() / name).rdbuf();
    return text.str();
  }

  ScratchFolder folder;
};

TEST_F(AssetCommands, InspectPrintsJsonOrTables) {
  EXPECT_EQ(run("inspect arm.bvh --json").out,
            R"({"rigs":[{"name":"arm","joints":[{"name":"Hips","parent":null},)"
            R"({"name":"Upper Arm","parent":"Hips"},{"name":"Hand","parent":"Upper Arm"}],)"
            R"("properties":[],"humanoid":{"hips":"Hips"},"missing_bones":["spine",)"
            R"("leftUpperArm","leftLowerArm","leftHand","leftUpperLeg","leftLowerLeg","leftFoot",)"
            R"("rightUpperArm","rightLowerArm","rightHand","rightUpperLeg","rightLowerLeg",)"
            R"("rightFoot"]}],"clips":[{"name":"arm","duration":1.0,"looped":false,)"
            R"("priority":"action","markers":[],"notes":[],"root_joint":"Hips"}]})"
            "\n");
  const std::string tables = run("inspect arm.gltf").out;
  EXPECT_THAT(tables, HasSubstr("0  arm/packed        1.000  yes     idle"));
  EXPECT_THAT(tables, HasSubstr("arm/packed  step    0.500  left\n"));
  EXPECT_THAT(tables, HasSubstr("arm/late: its first key is at 1.000 s"));
}

TEST_F(AssetCommands, ASimulationIsRecordedInspectedAndConverted) {
  const std::string scenario = R"({"duration": 3, "assets": [{"path": "arm.bvh"}], "steps": [
    {"at": 0, "spawn": {"character": "a", "rig": "arm"}},
    {"at": 0, "play": {"character": "a", "clip": "arm"}},
    {"at": 1, "spawn": {"character": "b", "rig": "r6", "position": [5, 0, 0]}},
    {"at": 2.1, "despawn": {"character": "b"}}], "tick_rate": 10})";
  folder.write("s.json", scenario);
  EXPECT_THAT(run("simulate s.json --record s.json").err, HasSubstr("s.json: it exists already"));
  EXPECT_EQ(read("s.json"), scenario);
  const Ended full = run("simulate s.json --record /dev/full");
  EXPECT_EQ(full.code, 1);
  EXPECT_THAT(full.err, HasSubstr("No space left"));
  EXPECT_EQ(run("simulate s.json --record take").out, full.out);
  ASSERT_EQ(run("simulate s.json --record take").code, 0);
  folder.write("bad.json", R"({"duration": 1, "assets": [{"path": "missing.glb"}]})");
  EXPECT_EQ(run("simulate bad.json --record take").code, 1) << "and it must leave the take alone";
  EXPECT_EQ(run("view take --scale 2").code, 2);

  EXPECT_EQ(run("inspect take --json").out,
            R"({"tick_rate":10,"from":0,"to":3,"complete":true,"characters":[)"
            R"({"name":"a","rig":"arm","from":0,"to":3},{"name":"b","rig":"r6","from":1,"to":2}],)"
            R"("clips":[{"name":"arm","duration":1}]})"
            "\n");
  ASSERT_EQ(run("convert take -o b.glb --character b --from 0.5").code, 0);
  const std::string sampled = run("sample b.glb --time 1").out;
  EXPECT_THAT(sampled, HasSubstr("1,b,5.000000,0.000000,0.000000"));
  EXPECT_THAT(sampled, testing::Not(HasSubstr("Hips")));
  EXPECT_THAT(run("convert take -o x.glb --character b --to 0.5").err,
              HasSubstr("no character 'b' in that time"));
  EXPECT_THAT(run("convert take -o x.glb --from 4").err, HasSubstr("from 0.000 to 3.000 s"));
  EXPECT_EQ(run("convert take -o x.glb --clip arm").code, 2);
  EXPECT_EQ(run("convert arm.bvh -o x.glb --from 1").code, 2);

  const std::string whole = read("take");
  folder.write("cut", whole.substr(0, whole.size() - 80));
  const Ended cut = run("inspect cut");
  EXPECT_THAT(cut.out, HasSubstr("Recording from 0.000 to 2.000 s"));
  EXPECT_THAT(cut.err, HasSubstr("warning: cut: it is cut off"));
}

TEST_F(AssetCommands, SampleClampsTimesAndFindsClipsByAnyName) {
  EXPECT_EQ(run("sample fragment.mc3.xml --time -1,0.5,9 --scale 2").out,
            "time,joint,x,y,z,qx,qy,qz,qw\n"
            "-1,Ball,0.000000,0.000000,0.000000,0.000000,0.000000,0.000000,1.000000\n"
            "0.5,Ball,0.000000,2.500000,0.000000,0.000000,0.000000,0.000000,1.000000\n"
            "9,Ball,0.000000,0.000000,0.000000,0.000000,0.000000,0.000000,1.000000\n");
  for (const std::string clip : {"blink", "arm/blink", "#7", "arm/#7"}) {
    EXPECT_THAT(run("sample arm.gltf --properties --time 0.5 --clip '" + clip + "'").out,
                testing::StartsWith("time,target,property,value\n0.5,tip,visible,0\n"));
  }
  EXPECT_THAT(run("sample arm.bvh --clip arm --skip-frames 1 --time 0").out,
              HasSubstr("0,Hips,1.000000,1.500000"));
}

TEST_F(AssetCommands, SamplePlaysAClipOnAnotherFilesRigUnlessNothingMatches) {
  folder.write("court.xml",
               R"(<mc3><objects><sphere name="Ball" position="3 0 0"/></objects></mc3>)");
  EXPECT_THAT(run("sample fragment.mc3.xml --rig court.xml --time 0.5").out,
              HasSubstr("0.5,Ball,3.000000,1.250000"));
  const Ended refused = run("sample fragment.mc3.xml --rig arm.bvh --time 0");
  EXPECT_EQ(refused.code, 1);
  EXPECT_EQ(refused.out, "");
  EXPECT_THAT(refused.err, HasSubstr("'fragment/Hop' matches no joint"));
  EXPECT_THAT(run("sample arm.bvh --rig-name leg --time 0").err, HasSubstr("unknown rig 'leg'"));
}

TEST_F(AssetCommands, NamesStayTextInCsv) {
  folder.write("names.xml",
               R"(<mc3><objects><box name="=1+1"/><box name='a,"b"'/></objects></mc3>)");
  const std::string csv = run("sample names.xml --time 0 --properties").out;
  EXPECT_THAT(csv, testing::StartsWith("time,target,property,value\n0,'=1+1,visible,1\n"));
  EXPECT_THAT(csv, HasSubstr("\n0,\"a,\"\"b\"\"\",visible,1\n"));
  EXPECT_THAT(csv, testing::Not(HasSubstr(",=")));
}

TEST_F(AssetCommands, ConvertWritesAFileThatSamplesTheSameAndSparesItsInput) {
  ASSERT_EQ(run("convert arm.gltf --clip sparse -o copy.glb").code, 0);
  EXPECT_EQ(run("sample copy.glb --time 0.25").out,
            run("sample arm.gltf --clip sparse --time 0.25").out);
  const std::string before = read("arm.gltf");
  EXPECT_EQ(run("convert arm.gltf -o ./arm.gltf").code, 2);
  EXPECT_EQ(read("arm.gltf"), before);
}

TEST_F(AssetCommands, ConvertPacksASetIntoABundleThatInspectsTheSame) {
  const std::string set =
      "'" + std::filesystem::absolute("examples/sets/player.json").string() + "'";
  ASSERT_EQ(run("convert " + set + " -o player.pwb").code, 0);
  const Ended packed = run("inspect player.pwb --json");
  EXPECT_EQ(packed.out, run("inspect --json " + set).out);
  EXPECT_THAT(packed.out, HasSubstr(R"({"name":"player/Body","start":"Ground")"));
  EXPECT_THAT(run("inspect player.pwb").out, HasSubstr("Blend player/Aim, by yaw and pitch"));
}

TEST_F(AssetCommands, BadInputExitsWithOneAndAWrongCallWithTwo) {
  folder.write("cut.bvh", "HIERARCHY\nROOT a\n{");
  const Ended cut = run("inspect cut.bvh");
  EXPECT_EQ(cut.code, 1);
  EXPECT_EQ(cut.err,
            "posewire: cut.bvh:3: the file ends where OFFSET should follow; is it cut off?\n");
  EXPECT_THAT(run("sample arm.gltf --clip blnik --time 0").err, HasSubstr("did you mean 'blink'?"));
  EXPECT_EQ(run("inspect arm.bvh >/dev/full").code, 1);
  for (const char* call : {"", "inspcet", "inspect", "inspect arm.bvh --jsno", "sample arm.bvh",
                           "sample arm.bvh --time nan", "inspect arm.bvh --scale 0",
                           "inspect arm.bvh --skip-frames -1", "convert arm.bvh"}) {
    EXPECT_EQ(run(call).code, 2) << call;
  }
  for (const char* call :
       {"--help", "--version", "inspect --help", "sample --help", "convert -h"}) {
    const Ended helped = run(call);
    EXPECT_EQ(helped.code, 0) << call;
    EXPECT_THAT(helped.out, HasSubstr("posewire")) << call;
  }
}

struct Probe : cli::Command {
  void declare(CLI::App& app) override {
    app.name("probe");
    app.add_option("--assets", assets);
    app.add_option("FILE", file);
    cli::add_number(app, "--port", port, "");
    cli::add_choice(app, "--mode", mode, "", {"joints", "hybrid"});
    cli::add_text(app, "--clip", clip, "");
    app.add_option("--room", room)->envname("POSEWIRE_TEST_ROOM");
  }
  cli::Outcome run() override { return {}; }

  int call(std::vector<const char*> words) {
    words.insert(words.begin(), "probe");
    return cli::run(*this, static_cast<int>(words.size()), words.data());
  }

  std::vector<std::string> assets;
  std::optional<std::string> file;
  std::uint16_t port = 7;
  std::string mode = "joints";
  std::optional<std::string> clip;
  std::string room;
};

TEST(CommandLine, BindsListsChoicesAndTheEnvironment) {
  ::setenv("POSEWIRE_TEST_ROOM", "lobby", 1);
  Probe probe;
  ASSERT_EQ(probe.call({"--assets", "a,b", "--assets", "c", "last", "--mode=hybrid"}), 0);
  EXPECT_THAT(probe.assets, ElementsAre("a,b", "c"));
  EXPECT_EQ(probe.file, "last");
  EXPECT_EQ(probe.port, 7);
  EXPECT_EQ(probe.mode, "hybrid");
  EXPECT_EQ(probe.room, "lobby");
  EXPECT_EQ(Probe().call({"--mode", "both"}), 2);
  EXPECT_EQ(Probe().call({"--port", "65536"}), 2);
}

TEST(CommandLine, EmptyTextIsNotTheDefault) {
  Probe probe;
  ASSERT_EQ(probe.call({"--clip", ""}), 0);
  EXPECT_EQ(probe.clip, "");
}

TEST(CommandLine, WholeNumbersAreDecimal) {
  Probe probe;
  ASSERT_EQ(probe.call({"--port", "010"}), 0);
  EXPECT_EQ(probe.port, 10);
  EXPECT_EQ(Probe().call({"--port", "0x10"}), 2);
  EXPECT_EQ(Probe().call({"--port", ""}), 2);
}

TEST(CommandLine, TablesLineUpByCharacterAndEscapeControlCodes) {
  cli::Table table({{"Name"}, {"N", cli::Table::Align::kRight}});
  table.add_row({"Épaule", "12"});
  table.add_row({"a\n", "3"});
  EXPECT_EQ(table.text(), "Name     N\nÉpaule  12\na\\x0a    3\n");
}

}  // namespace
}  // namespace posewire::test
