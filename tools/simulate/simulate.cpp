#include <filesystem>
#include <optional>
#include <random>

#include "common/base/error.h"
#include "common/base/text.h"
#include "server/content/recording/file_recorder.h"
#include "server/content/recording/replay.h"
#include "server/support/cli/output.h"
#include "tools/commands.h"
#include "tools/simulate/run.h"

namespace posewire::tools {
namespace {

Status record(const sim::Scenario& scenario, sim::RunHooks hooks,
              const std::filesystem::path& file) {
  const auto recorder = recording::FileRecorder::create(file, {.wait_for_disk = true});
  if (!recorder) return recorder.error();
  hooks.after_tick = [&](const room::Room& room) { (*recorder)->capture(room.state()); };
  if (Status ran = sim::run(scenario, hooks); !ran) return ran;
  return (*recorder)->finish();
}

class Simulate final : public cli::Command {
 public:
  void declare(CLI::App& app) override {
    app.name("simulate")
        ->description(
            "Run a room and its viewers over simulated links, and print one JSON object a line");
    cli::add_path(app, "SCENARIO", file_, "A scenario file, in JSON")->required();
    cli::add_path(app, "--record", recording_,
                  "Also record the room, replacing an older recording");
    app.footer("Example:\n  posewire simulate examples/scenarios/locomotion.json");
  }

  cli::Outcome run() override {
    const Result<sim::Scenario> scenario = sim::read_scenario(file_);
    if (!scenario) return scenario.error();
    const auto print_line = [](std::string_view line) {
      cli::print(line);
      cli::print("\n");
    };
    const sim::RunHooks hooks{.output = print_line, .warn = [](std::string_view line) {
                                cli::note("warning: " + std::string(line));
                              }};
    if (!recording_) return sim::run(*scenario, hooks);
    if (!recording::is_recording_file(*recording_)) return record(*scenario, hooks, *recording_);

    // The older recording stays until the new one is whole.
    const std::filesystem::path next =
        fmt::format("{}.{:08x}", recording_->string(), std::random_device()());
    Status recorded = record(*scenario, hooks, next);
    std::error_code failure;
    if (recorded) std::filesystem::rename(next, *recording_, failure);
    if (failure)
      recorded = invalid("cannot replace {}: {}", quote(recording_->string()), failure.message());
    if (!recorded) std::filesystem::remove(next, failure);
    return recorded;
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
