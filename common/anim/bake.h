#pragma once

#include <posewire/result.h>

#include "common/anim/baked_clip.h"
#include "common/anim/bound_clip.h"
#include "common/anim/rig.h"

namespace posewire::anim {

// Turns the curves of `clip` into frames close enough to play back by linear interpolation.
// Refuses a clip that would take too much memory or time.
Result<BakedClip> bake(const Rig& rig, const BoundClip& clip);

}  // namespace posewire::anim
