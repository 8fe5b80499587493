#include <array>

#include "tools/commands.h"

int main(int argc, char** argv) {
  using namespace posewire::tools;
  const std::array commands{
      inspect_command(), view_command(),   sample_command(), simulate_command(),
      convert_command(), keygen_command(), token_command(),  bots_command(),
  };
  return posewire::cli::run("posewire", "Tools for Posewire, the animation replication server.",
                            commands, argc, argv);
}
