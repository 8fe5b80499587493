#pragma once

#include <posewire/commands.h>

#include <random>
#include <string>

#include "common/anim/data/bundle.h"

namespace posewire::test {

// The bundle "r": a random rig with properties, and five random clips. With `jumps` they have steps
// and ends that differ; without, they are continuous even where they loop.
anim::Bundle random_bundle(std::mt19937& random, bool jumps);

// A play, stop, stop_all, adjust or pose for a character of that bundle. The room may refuse it.
// Without `jumps` it has no seek and no fade of 0.
Command random_command(std::mt19937& random, const std::string& character, bool jumps);

}  // namespace posewire::test
