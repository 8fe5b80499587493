// Command lines, declared as data. Only command.cpp sees CLI11, which is slow to compile.
#pragma once

#include <posewire/result.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "server/support/cli/binding.h"

namespace posewire::cli {

struct Option {
  std::string names;  // "--json", "-o,--output", or "FILE" for a positional.
  Binding target;
  std::string help;
  std::string value_name;  // In the help, as in "HOST:PORT". The default comes from the type.
  bool required = false;
  bool comma_separated = false;  // A list also takes "1,2,3".
  Range range;
  std::vector<std::string> choices;
  std::string environment;  // A variable that stands in when the option is not given.
};

struct Usage {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::string footer;  // Examples, say.
};

enum class Exit : std::uint8_t {
  kSuccess = 0,
  kFailure = 1,  // Bad input, or a failed check.
  kWrongCall = 2,
};

// How a command ended: `return {};`, or an Error or Status, or wrong_call(...).
struct Outcome {
  Outcome() = default;
  Outcome(Exit how, std::string why) : exit(how), message(std::move(why)) {}
  Outcome(const Error& error) : Outcome(Exit::kFailure, error.message) {}
  Outcome(const Status& status) : Outcome(status ? Outcome() : Outcome(status.error())) {}

  Exit exit = Exit::kSuccess;
  std::string message;  // For standard error, unless empty.
};

// For options that are each valid but make no sense together.
inline Outcome wrong_call(std::string reason) {
  return {Exit::kWrongCall, std::move(reason)};
}

class Command {
 public:
  virtual ~Command() = default;

  // Binds options to the command's own members, which are filled in before `run`.
  virtual Usage usage() = 0;
  virtual Outcome run() = 0;
};

// The whole of `main`. Both add --help and --version, and fail if standard output did.
int run(Command& command, int argc, const char* const* argv);
int run(const Usage& program, std::span<const std::unique_ptr<Command>> subcommands, int argc,
        const char* const* argv);

}  // namespace posewire::cli
