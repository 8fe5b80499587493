#pragma once

#include <posewire/commands.h>

#include <string>
#include <vector>

#include "tools/bots/cast.h"

namespace posewire::bots {

// What the controller has the characters do, a tick at a time. The same settings always give the
// same commands.
class Script {
 public:
  virtual ~Script() = default;

  // The commands that bring every character on as it now is. Their names begin with `prefix`, and
  // those that no bot plays belong to `owner`. The parts may differ from before in their assets'
  // names only.
  virtual std::vector<Command> open(std::vector<Part> parts, std::string owner,
                                    std::string prefix) = 0;
  virtual std::vector<Command> step(double seconds) = 0;
  virtual std::vector<Command> close() const = 0;
};

}  // namespace posewire::bots
