// The content of a release's fixtures. A later release may add to it freely, since the tests take
// all that they need from the fixtures' files.
#pragma once

#include <posewire/commands.h>

#include <vector>

#include "common/anim/data/bundle.h"
#include "tests/compat/fixture_files.h"

namespace posewire::compat {

// The bundle "kit", which uses every field that a rig or clip has. Its rigs are "puppet", with
// joints j0 to j5, and the sample "beacon".
anim::Bundle make_kit();

// Fills a room that has the kit with characters that use every setting of a command.
std::vector<Command> opening_scene();

struct Streams {
  anim::Bundle rigs;
  Lines frames;
};
Streams make_streams();

struct Capture {
  Lines steps;
  Lines server;  // The transcripts.
  Lines client;
};
// The client is an owner in `joints` mode, and a controller in `hybrid`.
Capture make_capture(Mode mode, const Bytes& kit);

}  // namespace posewire::compat
