// The two ways in which joints' motion is carried from one rig to another.
#pragma once

#include "server/retarget/bones.h"
#include "server/retarget/skeleton.h"

namespace posewire::retarget {

struct Transfer {
  const Skeleton& source;
  Take& take;
  const Skeleton& target;
  // For each of the target's joints, the source's that has its name.
  std::vector<JointIndex> namesakes;
};

struct Transferred {
  std::vector<anim::JointCurves> joints;
  glm::mat3 travel{1};  // From a step in the source's model space to the same step in the target's.
};

// `own_take` is one of the target's, or null.
Result<Transferred> transfer_humanoid(const Transfer& transfer, const Humanoid& from,
                                      const Humanoid& to, Take* own_take);
Result<Transferred> transfer_by_name(const Transfer& transfer);

}  // namespace posewire::retarget
