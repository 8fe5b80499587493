#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "server/retarget/bones.h"

namespace posewire::retarget {

// What is left of a joint's name once its side, its number and a rigging tool's marks are out.
struct JointName {
  explicit JointName(std::string_view name);

  std::string stem;  // "upperarm" for "DEF-upper_arm.L" and "Bip01 L UpperArm".
  std::optional<Side> side;
  std::string number;  // The last one.
  bool is_control = false;
  bool is_deforming = false;  // Rigify has several joints for each bone, and marks the skin's.
};

// With "left" and "right", or "l" and "r", swapped wherever they stand as words, in their own case.
std::string mirrored_name(std::string_view name);

}  // namespace posewire::retarget
