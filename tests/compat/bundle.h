#pragma once

#include "common/anim/data/bundle.h"
#include "tests/compat/fixture_files.h"

namespace posewire::compat {

// Every field of every rig and clip, with no rounding.
Lines transcribe_bundle(const anim::Bundle& bundle);

}  // namespace posewire::compat
