#pragma once

#include <posewire/commands.h>
#include <posewire/result.h>

#include <numbers>
#include <optional>
#include <span>
#include <vector>

#include "common/anim/data/rig.h"

namespace posewire::physics {

// All that `drive` can set on one joint.
struct JointSettings {
  anim::JointDrive drive;
  std::optional<float> mass;
  std::optional<float> swing_limit;
  std::optional<float> twist_limit;
  bool operator==(const JointSettings&) const = default;
};

// Whether the angular spring applies nothing.
inline bool is_limp(const anim::JointDrive& drive) {
  return drive.angular_strength == 0 || drive.max_torque == 0;
}

// Whether the settings agree in all that decides which bodies there are, and what they weigh.
inline bool same_body(const JointSettings& first, const JointSettings& second) {
  return first.drive.kinematic == second.drive.kinematic && first.mass == second.mass &&
         is_limp(first.drive) == is_limp(second.drive);
}

// All but a skinned character's props, capes and control bones: those with no flesh on or below
// them.
anim::JointSet body_joints(const anim::Rig& rig);

// Whether a humanoid's natural range applies. A joint with strength follows its clip instead.
// One that is held in place and has a swing limit slumps within that alone, as in the first
// release.
inline bool wants_natural_range(const JointSettings& settings) {
  if (settings.swing_limit && settings.drive.linear_strength > 0) return false;
  return !settings.drive.kinematic && is_limp(settings.drive) &&
         settings.swing_limit.value_or(0) < std::numbers::pi;
}

// The joints that a command applies to, or why it is refused.
Result<anim::JointSet> check_drive(const anim::Rig& rig, const Drive& command);

JointSettings with_changes(JointSettings settings, const Drive& command);

// Commands that take the rig's own settings to these. They name no character.
std::vector<Drive> to_commands(const anim::Rig& rig, std::span<const JointSettings> settings);

}  // namespace posewire::physics
