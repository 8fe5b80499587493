#include <filesystem>
#include <optional>

#include "common/recording/replay.h"
#include "server/recording/file_recorder.h"
#include "tools/cli/output.h"
#include "tools/commands.h"
#include "tools/simulate/run.h"

namespace posewire::tools {
namespace {

class Simulate final : public cli::Command {
 public:
  cli::Usage usage() override {
    return {.name = "simulate",
            .summary =
                "Run a room and its viewers over simulated links, and print one JSON object a line",
            .options = {{.names = "SCENARIO",
                         .target = &file_,
                         .help = "A scenario file, in JSON",
                         .required = true},
                        {"--record", &recording_,
                         "Also record the room, replacing an older recording"}},
            .footer = "Example:\n  posewire simulate examples/scenarios/locomotion.json"};
  }

  cli::Outcome run() override {
    const Result<sim::Scenario> scenario = sim::read_scenario(file_);
    if (!scenario) return scenario.error();
    const auto print_line = [](std::string_view line) {
      cli::print(line);
      cli::print("\n");
    };
    sim::RunHooks hooks{.output = print_line, .warn = [](std::string_view line) {
                          cli::note("warning: " + std::string(line));
                        }};
    if (!recording_) return sim::run(*scenario, hooks);

    std::error_code still_there;  // Which creating it then reports.
    if (recording::is_recording_file(*recording_))
      std::filesystem::remove(*recording_, still_there);
    const auto recorder = recording::FileRecorder::create(*recording_, {.wait_for_disk = true});
    if (!recorder) return recorder.error();
    hooks.after_tick = [&](const room::Room& room) { (*recorder)->capture(room); };
    if (const Status ran = sim::run(*scenario, hooks); !ran) return ran;
    return (*recorder)->finish();
  }

 private:
  std::filesystem::path file_;
  std::optional<std::filesystem::path> recording_;
};

}  // namespace

std::unique_ptr<cli::Command> simulate_command() {
  return std::make_unique<Simulate>();
}

}  // namespace posewire::tools
