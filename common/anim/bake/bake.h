#pragma once

#include <posewire/result.h>

#include "common/anim/bake/baked_clip.h"
#include "common/anim/bake/bound_clip.h"
#include "common/anim/data/rig.h"

namespace posewire::anim {

// Turns the curves of `clip` into frames close enough to play back by linear interpolation.
// Refuses a clip that would take too much memory or time.
Result<BakedClip> bake(const Rig& rig, const BoundClip& clip);

}  // namespace posewire::anim
