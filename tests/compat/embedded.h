// Fixtures that are read through the installed Server and Client. These throw on any refusal.
#pragma once

#include <filesystem>

#include "tests/compat/fixture_files.h"

namespace posewire::compat {

// Restores a saved state from its JSON. Gives what the new room would save in its turn, which shows
// the settings that no pose does, and then two seconds of its events and poses.
Lines transcribe_restored(ByteView json);

// Has a hybrid client with this cache watch one character play each clip of the bundle, and gives
// the poses that it draws.
Lines watch_every_clip(const Bytes& bundle, const std::filesystem::path& cache);

}  // namespace posewire::compat
