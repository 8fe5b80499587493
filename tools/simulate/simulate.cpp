#include <filesystem>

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
                         .required = true}},
            .footer = "Example:\n  posewire simulate examples/scenarios/locomotion.json"};
  }

  cli::Outcome run() override {
    const Result<sim::Scenario> scenario = sim::read_scenario(file_);
    if (!scenario) return scenario.error();
    const auto print_line = [](std::string_view line) {
      cli::print(line);
      cli::print("\n");
    };
    return sim::run(*scenario, {.output = print_line, .warn = [](std::string_view line) {
                                  cli::note("warning: " + std::string(line));
                                }});
  }

 private:
  std::filesystem::path file_;
};

}  // namespace

std::unique_ptr<cli::Command> simulate_command() {
  return std::make_unique<Simulate>();
}

}  // namespace posewire::tools
