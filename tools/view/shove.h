// An impulse does nothing to a kinematic joint, so a shove loosens such a joint for a while.
// `drives` is what the game has set on the character, as the server tells it.
#pragma once

#include <posewire/commands.h>

#include <optional>
#include <span>

#include "common/anim/data/rig.h"
#include "tools/view/source.h"

namespace posewire::view {

struct ShovePlan {
  std::size_t joint = 0;
  Batch strike;
  std::optional<anim::JointDrive> before;  // If the strike loosens the joint.
};

// Sizes the blow to the rig, so that it rocks a mouse and a giant alike.
Result<ShovePlan> plan_shove(const Shove& shove, const anim::Rig& rig,
                             std::span<const Drive> drives);

// Puts back those settings that the game has not changed since. Nothing if there are none.
std::optional<Drive> plan_restore(const std::string& character, const anim::Joint& joint,
                                  const anim::JointDrive& before, std::span<const Drive> drives);

}  // namespace posewire::view
