#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "tests/support/files.h"
#include "tools/simulate/run.h"

namespace posewire::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using Lines = std::vector<std::string>;

// The output, or one line that starts "error: ".
Lines simulate_file(const std::filesystem::path& file) {
  Lines lines;
  const Result<sim::Scenario> scenario = sim::read_scenario(file);
  const Status ran =
      scenario
          ? sim::run(*scenario, {.output = [&](std::string_view line) { lines.emplace_back(line); },
                                 .warn =
                                     [&](std::string_view line) {
                                       lines.push_back("warning: " + std::string(line));
                                     }})
          : scenario.error();
  return ran ? lines : Lines{"error: " + ran.error().message};
}

// Beside the scenario is "door.xml", whose clip slides Door 1 m along x in a second and hides it
// halfway.
Lines simulate(std::string_view json) {
  const ScratchFolder folder;
  folder.write("door.xml", R"(<actions><action name="Open" duration="1">
      <channel target="Door" property="position.x"><keyframe time="0" value="0"/><keyframe time="1" value="1"/></channel>
      <channel target="Door" property="visible"><keyframe time="0" value="1" interp="step"/><keyframe time="0.5" value="0"/></channel>
    </action></actions>)");
  return simulate_file(folder.write("s.json", json));
}

Lines having(Lines lines, std::string_view text) {
  std::erase_if(lines,
                [&](const std::string& line) { return line.find(text) == std::string::npos; });
  return lines;
}

TEST(Simulate, PrintsPosesEventsRefusalsHitsAndASummaryInTimeAfterTheStart) {
  const Lines lines =
      simulate(R"({"duration": 2, "start_time": 2592000, "assets": [{"path": "door.xml"}],
    "viewers": [{"name": "a", "mode": "hybrid"}],
    "steps": [{"spawn": {"character": "say \"hi\"", "rig": "door"}},
              {"spawn": {"character": "r", "rig": "r6", "position": [9, 0, 0]}},
              {"at": 0.49, "play": {"character": "say \"hi\"", "clip": "door", "fade": 0}},
              {"at": 1, "play": {"character": "r", "clip": "door/Shut"}},
              {"at": 1, "by": "a", "despawn": {"character": "r"}},
              {"at": 1, "move": {"character": "r", "position": [0, 0]}},
              {"at": 1.5, "despawn": {"character": "r"}},
              {"at": 1.4, "raycast": {"origin": [9, 0, 5], "direction": [0, 0, -1], "time": 1.3}},
              {"at": 1.6, "raycast": {"origin": [9, 0, 5], "direction": [0, 0, -1]}}],
    "probes": [1.25]})");
  for (const std::string who : {"server", "a"}) {
    EXPECT_THAT(
        lines,
        Contains(
            R"({"type":"pose","who":")" + who +
            R"(","time":1.25,"character":"say \"hi\"","joints":{"Door":[0.75,0,0,0,0,0,1]},)"
            R"("properties":{"Door":{"visible":0}},"tracks":[{"track":"door/Open","time":0.75,"weight":1}],"lag":0)" +
            (who == "server" ? R"(,"travel":[0,0,0,0]})" : "}")));
    EXPECT_THAT(
        having(lines, R"("event","who":")" + who),
        ElementsAre(
            HasSubstr(
                R"("time":0.5,"character":"say \"hi\"","event":"played","track":"door/Open"})"),
            AllOf(HasSubstr("1.5,"), HasSubstr("stopped")),
            AllOf(HasSubstr("1.6,"), HasSubstr("ended"))));
  }
  EXPECT_THAT(
      having(lines, R"("step":)"),
      ElementsAre(
          R"({"type":"refused","step":3,"reason":"play: unknown clip 'door/Shut'; did you mean 'door/#0'?"})",
          R"({"type":"refused","step":5,"reason":"position needs 3 numbers, not 2"})",
          R"({"type":"refused","step":4,"reason":"despawn: only a controller may send this command"})",
          R"({"type":"hit","step":7,"character":"r","joint":"Torso","distance":4.5})",
          R"({"type":"miss","step":8})"));
  EXPECT_THAT(
      lines.back(),
      testing::MatchesRegex(
          R"(\{"type":"summary","who":"a","bytes":[0-9]+,"asset_bytes":[0-9]+,"delay":0.07[0-9]+,)"
          R"("starved":0,"error":\{"p50":.*,"p99":.*,"max":.*\}\})"));
}

TEST(Simulate, GivesTheSameOutputForTheSameFileAndAnotherForAnotherSeed) {
  const Lines first = simulate_file("examples/scenarios/locomotion.json");
  EXPECT_EQ(having(first, R"("type":"pose")").size(), 6);
  EXPECT_EQ(having(first, "refused").size(), 0);
  EXPECT_EQ(simulate_file("examples/scenarios/locomotion.json"), first);
  const std::string lossy =
      R"(, "duration": 3, "viewers": [{"name": "a", "link": {"rtt": 0.1, "jitter": 0.05, "loss": 0.2}}]})";
  EXPECT_NE(simulate(R"({"seed": 1)" + lossy), simulate(R"({"seed": 2)" + lossy));
  EXPECT_EQ(simulate(R"({"seed": 1)" + lossy), simulate(R"({"seed": 1, "threads": 8)" + lossy));
}

// The door goes out a metre and back between one tick and the next, which this viewer never sees.
// So the error shows where between the ticks a frame fell: 0 on a tick, and 1 halfway.
TEST(Simulate, MeasuresErrorBetweenTheTicksAtEveryTickRate) {
  for (const int rate : {20, 30, 59, 60, 61, 120, 179, 240}) {
    const ScratchFolder folder;
    folder.write("door.xml", fmt::format(R"(<action name="Rattle" duration="{1}">
        <channel target="Door" property="position.x"><keyframe time="0" value="0"/>
          <keyframe time="{0}" value="1"/><keyframe time="{1}" value="0"/></channel></action>)",
                                         0.5 / rate, 1.0 / rate));
    const Lines lines = simulate_file(folder.write(
        "s.json", fmt::format(
                      R"({{"duration": 8, "tick_rate": {}, "assets": [{{"path": "door.xml"}}],
            "viewers": [{{"name": "a", "motion_tolerance": 0}}],
            "steps": [{{"spawn": {{"character": "c", "rig": "door"}}}},
                      {{"play": {{"character": "c", "clip": "door", "fade": 0, "looped": true}}}}]}})",
                      rate)));
    const auto error = [&summary = lines.back()](const std::string& quantile) {
      return std::stod(summary.substr(summary.find(quantile + "\":") + quantile.size() + 2));
    };
    ASSERT_THAT(lines.back(), HasSubstr("summary"));
    EXPECT_NEAR(error("p50"), 0.5, 0.15) << rate << " Hz";
    EXPECT_GT(error("p99"), 0.9) << rate << " Hz";
  }
}

TEST(Simulate, EndsEvenIfAViewersLinkNeverComesBack) {
  const Lines lines = simulate(
      R"({"duration": 2, "probes": [5], "viewers": [{"name": "a", "link": {"outages": [{"from": 1, "to": 999}]}}]})");
  EXPECT_THAT(
      lines, ElementsAre(HasSubstr("warning: probes[0] is after the duration"),
                         AllOf(HasSubstr("closed"), HasSubstr("timed out")), HasSubstr("summary")));
}

TEST(Simulate, ReadsAFileWithAByteOrderMark) {
  EXPECT_THAT(simulate("\xEF\xBB\xBF{\"duration\": 0.1,\r\n\"viewers\": [{\"name\": \"a\"}]}"),
              ElementsAre(HasSubstr("summary")));
}

TEST(Simulate, ReadsAFileInWindows1252AndSaysSo) {
  EXPECT_THAT(simulate("{\"duration\": 0.1,\n\"viewers\": [{\"name\": \"Ren\xE9\"}]}"),
              ElementsAre(HasSubstr("s.json:2: byte 0xe9 is not UTF-8"), HasSubstr("René")));
}

TEST(Simulate, RefusesABadFileWithThePlaceAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "s.json: it is empty"},
      {"[]", "the JSON is not an object"},
      {"{\"duration\": 1,\n\"steps\": [", "s.json: line 2: "},
      {"{}", "duration: it is required"},
      {R"({"duration": "NaN"})", "duration: nan is not from 0"},
      {R"({"duration": 1, "duration": 2})", "duration: the key is given twice"},
      {R"({"duration": 1, "tick_rate": 0})", "tick_rate is 0"},
      {R"({"duration": 1, "probes": [0, null]})", "probes[1]: an array holds a null"},
      {R"({"duration": 1, "gravity": [[0, 1], 2]})", "gravity[0]: an array holds an array"},
      {R"({"duration": 1, "steps": [{"play": {"wieght": 1}}]})",
       "steps[0].play: unknown key 'wieght'; did you mean 'weight'?"},
      {R"({"duration": 1, "steps": [{"at": 1}]})", "steps[0]: it has no command"},
      {R"({"duration": 1, "steps": [{"by": "b", "stop": {}}]})", "steps[0].by: unknown viewer 'b'"},
      {R"({"duration": 1, "viewers": [{"name": "a"}, {"name": "a"}]})",
       "viewers[1]: two viewers are named 'a'"},
      {R"({"duration": 1, "viewers": [{"name": "a", "link": {"loss": 2}}]})", "viewers[0].link: "},
      {R"({"duration": 1, "viewers": [{"name": "a", "mode": 7}]})", "viewers[0]: its role or mode"},
      {R"({"duration": 1, "viewers": [{"name": "server"}]})", "viewers[0]: the name 'server'"},
      {R"({"duration": 1, "assets": [{"path": "none.glb"}]})", "none.glb: "}};
  for (const auto& [json, cause] : cases) {
    EXPECT_THAT(simulate(json),
                ElementsAre(AllOf(testing::StartsWith("error: "), HasSubstr(cause))))
        << json;
  }
}

TEST(Simulate, HasAViewerPredictAPlayThatALaterStepConfirms) {
  const std::string start = R"({"duration": 3, "assets": [{"path": "door.xml"}],
      "viewers": [{"name": "v", "link": {"rtt": 0.15}}],
      "steps": [{"at": 0, "spawn": {"character": "c", "rig": "door", "owner": "v"}},)";
  const std::string play = R"("play": {"character": "c", "clip": "door/Open", "key": "k"}})";
  const Lines lines = simulate(start + R"({"at": 1.5, "by": "v", "predict": true, )" + play +
                               R"(, {"at": 1.6, )" + play + "]}");
  EXPECT_THAT(having(lines, R"("played")"), ElementsAre(HasSubstr(R"("who":"v","time":1.3)"),
                                                        HasSubstr(R"("who":"server","time":1.6)")));
  EXPECT_THAT(simulate(start + R"({"at": 1, "predict": true, )" + play + "]}"),
              ElementsAre(HasSubstr("steps[1].predict: it needs a play, and a viewer")));
}

}  // namespace
}  // namespace posewire::test
