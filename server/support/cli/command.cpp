#include "server/support/cli/command.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdio>
#include <exception>

#include "common/base/error.h"
#include "common/base/text.h"
#include "server/support/cli/output.h"

namespace posewire::cli {
namespace {

std::string joined(const std::vector<std::string>& words, std::string_view between) {
  std::string text;
  for (const std::string& word : words) text.append(text.empty() ? "" : between).append(word);
  return text;
}

Status assign_one(const Option& option, std::string_view text) {
  if (!option.choices.empty() && std::ranges::count(option.choices, text) == 0) {
    return invalid("{} is not one of {}", quote(text), joined(option.choices, ", "));
  }
  return option.target.assign(text, option.range);
}

Status assign(const Option& option, std::string_view text) {
  std::size_t comma = 0;
  while (option.comma_separated && (comma = text.find(',')) != std::string_view::npos) {
    if (Status assigned = assign_one(option, text.substr(0, comma)); !assigned) return assigned;
    text.remove_prefix(comma + 1);
  }
  return assign_one(option, text);
}

std::string value_name_of(const Option& option) {
  if (!option.value_name.empty() || !option.names.starts_with('-')) return option.value_name;
  return option.choices.empty() ? std::string(option.target.type_name)
                                : joined(option.choices, "|");
}

void declare(CLI::App& app, const Option& option) {
  const Binding& target = option.target;
  std::string help = option.help;
  if (!option.required && !target.shown_default.empty()) {
    help += fmt::format(" [default: {}]", target.shown_default);
  }
  const auto store = [option](const CLI::results_t& texts) {
    for (const std::string& text : texts) {
      if (const Status assigned = assign(option, text); !assigned) {
        throw CLI::ValidationError(option.names, assigned.error().message);
      }
    }
    return true;
  };
  CLI::Option* added = app.add_option(option.names, store, help);
  added->required(option.required)->envname(option.environment);
  if (target.kind == Binding::Kind::kFlag) {
    added->expected(0)->take_last();
    return;
  }
  added->type_name(value_name_of(option));
  if (target.kind == Binding::Kind::kList) {
    added->take_all();
    if (added->get_positional()) added->expected(1, -1)->allow_extra_args();
  }
}

void declare(CLI::App& app, const Usage& usage) {
  app.footer(usage.footer);
  app.get_formatter()->column_width(32);
  app.get_formatter()->label("REQUIRED", "(required)");
  for (const Option& option : usage.options) declare(app, option);
}

void declare_program(CLI::App& app, const Usage& usage) {
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version", usage.name + " " POSEWIRE_VERSION, "Print the version");
  declare(app, usage);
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
  const Usage usage = command.usage();
  CLI::App app(usage.summary, usage.name);
  declare_program(app, usage);
  return conclude(app, parse_and_run(app, argc, argv, [&] { return command.run(); }));
}

int run(const Usage& program, std::span<const std::unique_ptr<Command>> subcommands, int argc,
        const char* const* argv) {
  CLI::App app(program.summary, program.name);
  declare_program(app, program);
  app.require_subcommand(0, 1);
  std::vector<std::string> names;
  for (const std::unique_ptr<Command>& command : subcommands) {
    const Usage usage = command->usage();
    declare(*app.add_subcommand(usage.name, usage.summary), usage);
    names.push_back(usage.name);
  }
  if (argc > 1 && argv[1][0] != '-' && std::ranges::count(names, argv[1]) == 0) {
    const std::vector<std::string_view> known(names.begin(), names.end());
    return conclude(app, wrong_call(unknown_name("command", argv[1], known).message));
  }
  const auto run_chosen = [&] {
    for (std::size_t index = 0; index < names.size(); ++index) {
      if (app.got_subcommand(names[index])) return subcommands[index]->run();
    }
    return wrong_call("name a command: " + joined(names, ", "));
  };
  return conclude(app, parse_and_run(app, argc, argv, run_chosen));
}

}  // namespace posewire::cli
