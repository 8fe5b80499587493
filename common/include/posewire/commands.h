// What a game can ask of a room. A command is applied whole, or refused whole with a reason.
// Command and its structs are in command_structs.h, which the build writes from commands.proto.
// docs/animation.md gives the rules.
#pragma once

#include <posewire/command_structs.h>
#include <posewire/result.h>
#include <posewire/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace posewire {

struct Hit {
  std::string character;
  std::string joint;
  double distance = 0;
};

// Where a Sweep first touched one character.
struct Strike {
  std::string character;
  std::string joint;
  double time = 0;  // On the clock of the sweep's own times.
  Position position;
};

// Commands that are applied in order within one tick, each whole or not at all.
struct Batch {
  std::vector<Command> commands;
  std::optional<std::int64_t> tick;  // The room's next tick if it is absent or past.
  // Makes it safe to send again: a room applies each key once, and repeats its answer.
  std::string key;
};

// What came of one command.
struct Outcome {
  std::optional<Error> refusal;
  std::optional<Hit> hit;       // Of a Raycast.
  std::string warning;          // It was applied, but may not look as it was meant to.
  std::vector<Strike> strikes;  // Of a Sweep, the earliest first.
};

struct BatchResult {
  std::int64_t tick = 0;          // When it was applied.
  std::vector<Outcome> outcomes;  // One for each command.
};

}  // namespace posewire
