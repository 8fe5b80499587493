// Questions about a character's recent past. Times are clamped to its history, which must not be
// empty, and nothing is interpolated through a cut.
#pragma once

#include <posewire/types.h>

#include <optional>

#include "server/room/character.h"

namespace posewire::room {

struct PlacedPose {
  Placement root;
  anim::Pose pose;
};

// Without `as_drawn_in`, the truth: the tracks at that very time, with the root, outside poses and
// physics taken in straight lines between ticks. With it, what a viewer in that mode that is sent
// every tick draws.
void rewind(const Character& character, RoomTime time, std::optional<Mode> as_drawn_in,
            PlacedPose& out);

// `ray` is in world space.
std::optional<JointHit> cast_ray(const Character& character, RoomTime time,
                                 std::optional<Mode> as_drawn_in, const Ray& ray);

}  // namespace posewire::room
