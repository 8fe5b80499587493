#pragma once

#include <cstdint>

#include "common/anim/data/pose.h"
#include "common/base/math.h"

namespace posewire::sdk {

// A character at one moment.
struct DrawnPose {
  Placement root;
  anim::Pose pose;
  std::uint8_t teleports = 0;  // Poses that differ in these have a cut between them.
  std::uint8_t jumps = 0;
};

}  // namespace posewire::sdk
