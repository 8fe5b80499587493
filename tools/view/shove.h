#pragma once

#include <posewire/commands.h>

#include <optional>

#include "common/anim/data/rig.h"
#include "tools/view/source.h"

namespace posewire::view {

// An impulse does nothing to a kinematic joint, so such a joint is loosened for a while.
struct ShovePlan {
  static constexpr double kLooseSeconds = 1.5;

  Batch strike;
  std::optional<Drive> restore;
};

// Sizes the blow to the rig, so that it rocks a mouse and a giant alike. The `overridden` joints
// are taken to be force-based already, and their settings are left alone.
Result<ShovePlan> plan_shove(const Shove& shove, const anim::Rig& rig,
                             const anim::JointSet& overridden);

}  // namespace posewire::view
