// Uses of every command and of every field, and a way to see what they do.
#pragma once

#include <posewire/commands.h>

#include <set>
#include <string>
#include <vector>

#include "server/room/room.h"

namespace posewire::test {

// What each example is applied after, in the first tick of a room that has the test bundle. The
// character "c" is owned by "ann".
std::vector<Command> example_scene();

struct Example {
  Command command;
  double saved_after = 0.25;  // Seconds.
};
std::vector<Example> examples();

// The commands and fields, such as "move.teleport", that leave nothing for saved state to keep.
std::set<std::string> without_lasting_effect();

// Runs the room on and prods it, and gives all that it was seen to do.
std::string observe(room::Room& room);
void run_for(room::Room& room, double seconds);

}  // namespace posewire::test
