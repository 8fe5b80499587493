#pragma once

#include <posewire/commands.h>

#include <cstddef>
#include <random>
#include <string>

#include "common/anim/data/bundle.h"

namespace posewire::test {

// The bundle "r": a random rig with properties, and five random clips. With `jumps` they have steps
// and ends that differ; without, they are continuous even where they loop.
anim::Bundle random_bundle(std::mt19937& random, bool jumps);

// The same with two blends and a machine, over the parameters "u" and "v" and the trigger "go".
anim::Bundle with_graphs(const anim::Bundle& bundle);

// Any of an owner's commands, for a character of that bundle. The room may refuse it.
// Without `jumps` it has no seek and no fade of 0.
Command random_command(std::mt19937& random, const std::string& character, bool jumps);
// The same for the bundle with graphs, whose poses depend a little on the tick rate.
Command random_graph_command(std::mt19937& random, const std::string& character);

// The `kind`th alternative of Command, with each field drawn from what its description allows. Its
// names mean nothing. A `full` one leaves nothing absent or empty.
Command arbitrary_command(std::mt19937& random, std::size_t kind, bool full);

}  // namespace posewire::test
