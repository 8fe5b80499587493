#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "common/anim/data/clip.h"
#include "common/anim/data/rig.h"

namespace posewire::formats {

// How much of a clip a rig can play.
struct Match {
  std::size_t bound = 0;             // Joints and properties that the rig has.
  std::vector<std::string> missing;  // The others, quoted for a message.

  // A clip that keys nothing, such as one with only markers, fits any rig.
  bool fits() const { return bound > 0 || missing.empty(); }
  // "'Tail', 'Ear' and 3 more"
  std::string missing_in_brief() const;
};

Match match(const anim::Clip& clip, const anim::Rig& rig);

}  // namespace posewire::formats
