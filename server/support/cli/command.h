// Runs a command line, and turns how it ended into one line and an exit code.
#pragma once

#include <posewire/result.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "server/support/cli/options.h"

namespace posewire::cli {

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

  // Names and describes `app`, and binds its options to members, which are filled in before `run`.
  virtual void declare(CLI::App& app) = 0;
  virtual Outcome run() = 0;
};

// The whole of `main`. Both add --help and --version, and fail if standard output did.
int run(Command& command, int argc, const char* const* argv);
int run(const std::string& name, const std::string& description,
        std::span<const std::unique_ptr<Command>> subcommands, int argc, const char* const* argv);

}  // namespace posewire::cli
