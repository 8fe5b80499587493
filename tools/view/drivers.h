// Which tracks decide a joint's pose, and by how much.
#pragma once

#include <posewire/types.h>

#include <span>
#include <string_view>
#include <vector>

#include "common/anim/data/clip.h"
#include "common/state/timeline.h"

namespace posewire::view {

// One track's claim on a pose at one moment.
struct Influence {
  std::string_view track;
  const anim::Clip* clip = nullptr;
  float time = 0;
  float weight = 1;
  Priority priority = Priority::kAction;
  const anim::JointSet* mask = nullptr;
  bool additive = false;
};

// In play order, leaving out tracks whose curves have not arrived. They point into the timeline.
std::vector<Influence> influences_at(const state::Timeline& timeline, RoomTime time);

// The share that a track gets of each part of a joint: of a vector, the largest among its axes.
// It is negative where the track keys none of that part.
struct Driver {
  std::size_t influence = 0;
  float rotation = -1;
  float translation = -1;
  float scale = -1;
};

// For each joint, the tracks that key it, in the order that they take their shares.
std::vector<std::vector<Driver>> find_drivers(const anim::Rig& rig,
                                              std::span<const Influence> influences, Ties ties);

// The joints that are not where the tracks put them, as physics or an outside pose has moved them.
anim::JointSet find_overridden(const anim::Rig& rig, const state::Timeline& timeline, RoomTime time,
                               Ties ties, const anim::Pose& pose);

}  // namespace posewire::view
