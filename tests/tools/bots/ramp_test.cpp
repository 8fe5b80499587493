#include "tools/bots/ramp.h"

#include <gmock/gmock.h>

namespace posewire::bots {
namespace {

// A daemon at 30 Hz whose ticks take 0.1 ms for each character, and whose viewers see true poses.
Report run_of(const Settings& settings) {
  Report report{.clients = settings.clients,
                .connected = settings.clients,
                .decoding = 1,
                .controller_connected = true,
                .characters = settings.characters,
                .seconds = 1,
                .frames = 60,
                .tick = TickTimes{0, static_cast<double>(settings.characters) * 1e-4},
                .tick_rate = 30};
  report.error.add(0.001);
  return report;
}

std::vector<std::size_t> search(Ramp& ramp, Result<Report> (*run)(const Settings&)) {
  std::vector<std::size_t> tried;
  while (const std::optional<Settings> settings = ramp.next()) {
    tried.push_back(settings->characters);
    ramp.record(run(*settings));
  }
  return tried;
}

TEST(Ramp, DoublesAndThenClosesInOnTheLargestCrowdWhoseTicksFit) {
  Ramp ramp({.clients = 16, .characters = 64});
  EXPECT_THAT(search(ramp, [](const Settings& run) -> Result<Report> { return run_of(run); }),
              testing::ElementsAre(64, 128, 256, 512, 384, 320, 352));
  EXPECT_THAT(ramp.as_table(), testing::HasSubstr("320 characters and 80 clients"));
  EXPECT_THAT(ramp.as_json(), testing::StartsWith(R"({"characters":320,"clients":80,"steps":[{)"));
}

TEST(Ramp, SaysWhenTheLimitIsNotTheDaemons) {
  Ramp ramp({.clients = 1, .characters = 1});
  search(ramp, [](const Settings& run) -> Result<Report> {
    if (run.characters > 3) return Error{ErrorCode::kLimit, "the room is full"};
    Report report = run_of(run);
    if (run.characters == 3) {
      report.frames = 10;
      report.error.add(1);
    }
    return report;
  });
  EXPECT_EQ(ramp.largest_held()->report.characters, 2);
  EXPECT_THAT(ramp.as_table(), testing::HasSubstr("the room is full"));
  EXPECT_THAT(ramp.as_table(), testing::HasSubstr("bots itself fell behind"));
}

TEST(Ramp, EndsAtTheLimitOfViewersAndWhenNothingIsHeld) {
  Ramp wide({.clients = 1000, .characters = 1});
  EXPECT_THAT(search(wide, [](const Settings& run) -> Result<Report> { return run_of(run); }),
              testing::ElementsAre(1, 2, 4));
  Ramp hopeless({.characters = 4});
  EXPECT_THAT(
      search(hopeless,
             [](const Settings&) -> Result<Report> { return Error{ErrorCode::kLimit, "full"}; }),
      testing::ElementsAre(4, 2, 1));
  EXPECT_EQ(hopeless.largest_held(), nullptr);
}

}  // namespace
}  // namespace posewire::bots
