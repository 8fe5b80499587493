// A recording as keyed motion, for the exporter.
#pragma once

#include <posewire/result.h>

#include <string>
#include <vector>

#include "server/content/formats/export.h"
#include "server/content/recording/replay.h"

namespace posewire::recording {

struct Excerpt {
  Tick first = 0;  // Both are within the recording, and included.
  Tick last = 0;
  std::vector<std::string> characters;  // None means all.
};

struct Scene {
  std::vector<formats::Actor> actors;
  glm::dvec3 origin{0};  // Taken from every position, since floats are coarse far from zero.
};

// A key a tick for whatever moves, from time 0. Cuts stay sharp, and a character has a scale of 0
// while it is absent. It fails if the excerpt holds no character, or too much.
Result<Scene> scene_of(Replay& replay, const Excerpt& excerpt);

}  // namespace posewire::recording
