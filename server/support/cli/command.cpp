#include "server/support/cli/command.h"

#include <algorithm>
#include <exception>

#include "common/base/text.h"
#include "server/support/cli/output.h"

namespace posewire::cli {
namespace {

void add_help_and_version(CLI::App& app) {
  app.get_formatter()->column_width(32);
  app.get_formatter()->label("REQUIRED", "(required)");
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag(
      "--version", [&app] { return app.get_name() + " " POSEWIRE_VERSION; }, "Print the version");
}

void declare(Command& command, CLI::App& app) {
  command.declare(app);
  for (CLI::Option* option : app.get_options()) {
    if (option->get_expected_max() == 0) option->check(true_or_false());
    // A list takes one value each time that it is given, so that a FILE may follow it.
    if (option->get_allow_extra_args()) option->expected(1)->take_all()->allow_extra_args(false);
  }
}

Outcome parse_and_run(CLI::App& app, int argc, const char* const* argv,
                      const std::function<Outcome()>& action) {
  try {
    app.parse(argc, argv);
    return action();
  } catch (const CLI::CallForVersion& version) {
    print(std::string(version.what()) + "\n");
    return {};
  } catch (const CLI::CallForHelp&) {
    const std::vector<CLI::App*> chosen = app.get_subcommands();
    print(chosen.empty() ? app.help() : chosen.front()->help(app.get_name()));
    return {};
  } catch (const CLI::ParseError& error) {
    return wrong_call(error.what());
  } catch (const std::exception& error) {
    return {Exit::kFailure, error.what()};
  }
}

int conclude(const CLI::App& app, Outcome outcome) {
  if (const Status written = flush_output(); !written && outcome.exit == Exit::kSuccess) {
    outcome = written;
  }
  std::string called = app.get_name();
  for (const CLI::App* chosen : app.get_subcommands()) called += " " + chosen->get_name();
  if (outcome.exit == Exit::kWrongCall) {
    note(fmt::format("{0}: {1} (see '{0} --help')", called, outcome.message));
  } else if (!outcome.message.empty()) {
    note(fmt::format("{}: {}", app.get_name(), outcome.message));
  }
  return static_cast<int>(outcome.exit);
}

}  // namespace

int run(Command& command, int argc, const char* const* argv) {
  CLI::App app;
  add_help_and_version(app);
  declare(command, app);
  return conclude(app, parse_and_run(app, argc, argv, [&] { return command.run(); }));
}

int run(const std::string& name, const std::string& description,
        std::span<const std::unique_ptr<Command>> subcommands, int argc, const char* const* argv) {
  CLI::App program(description, name);
  add_help_and_version(program);
  program.require_subcommand(0, 1);
  std::vector<std::string_view> names;
  for (const std::unique_ptr<Command>& command : subcommands) {
    CLI::App& app = *program.add_subcommand();
    declare(*command, app);
    names.emplace_back(app.get_name());
  }
  if (argc > 1 && argv[1][0] != '-' && std::ranges::count(names, argv[1]) == 0) {
    return conclude(program, wrong_call(unknown_name("command", argv[1], names).message));
  }
  const auto run_chosen = [&] {
    for (std::size_t index = 0; index < names.size(); ++index) {
      if (program.got_subcommand(std::string(names[index]))) return subcommands[index]->run();
    }
    return wrong_call(fmt::format("name a command: {}", fmt::join(names, ", ")));
  };
  return conclude(program, parse_and_run(program, argc, argv, run_chosen));
}

}  // namespace posewire::cli
