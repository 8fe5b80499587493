// The subcommands of `posewire`, each in the file or folder of its name.
#pragma once

#include <memory>

#include "server/support/cli/command.h"

namespace posewire::tools {

std::unique_ptr<cli::Command> bots_command();
std::unique_ptr<cli::Command> convert_command();
std::unique_ptr<cli::Command> inspect_command();
std::unique_ptr<cli::Command> keygen_command();
std::unique_ptr<cli::Command> sample_command();
std::unique_ptr<cli::Command> simulate_command();
std::unique_ptr<cli::Command> token_command();
std::unique_ptr<cli::Command> view_command();

}  // namespace posewire::tools
