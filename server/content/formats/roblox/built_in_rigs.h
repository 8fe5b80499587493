// Roblox's classic block bodies, for clips that were saved without a rig.
#pragma once

#include <posewire/result.h>

#include <array>
#include <string_view>

#include "common/anim/data/bundle.h"

namespace posewire::formats {

inline constexpr std::array<std::string_view, 2> kBuiltInRigs{"r6", "r15"};

// A bundle of that name that holds only the rig, in studs times `scale`. Letter case is ignored.
// Any other name is kNotFound.
Result<anim::Bundle> built_in_rig(std::string_view name, double scale = 1);

}  // namespace posewire::formats
