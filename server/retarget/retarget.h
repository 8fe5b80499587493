// Makes a clip for one rig from a clip that was made for another. docs/retargeting.md has the
// rules. All of this is slow, and touches nothing but its arguments.
#pragma once

#include <posewire/result.h>

#include <memory>

#include "common/anim/data/clip.h"

namespace posewire::retarget {

// A rig, and a clip from its own file if there is one.
struct Performer {
  const anim::Rig& rig;
  std::shared_ptr<const anim::Clip> clip;
};

struct Retargeted {
  std::shared_ptr<const anim::Clip> clip;
  glm::mat3 travel{1};  // From a step in the source's model space to the same step in the target's.
};

// The source's clip on the target's rig. Where both have one skeleton, its curves stay as they are.
// A refusal lists the bones that are missing.
Result<Retargeted> retarget(const Performer& source, const Performer& target);

// The clip with left and right swapped, in its joints, its properties and its markers' names.
Result<anim::Clip> mirror(const anim::Rig& rig, const anim::Clip& clip);

}  // namespace posewire::retarget
