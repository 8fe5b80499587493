// How a viewer fills in the time between the poses it is sent. The server runs the same code to
// reproduce what a viewer drew.
//
// A knot is a pose and its time. The curve between two knots is a cubic that also looks at the knot
// on either side, since limbs move in arcs that straight lines would cut across. Knots may be
// unevenly spaced, because of loss or a lower rate. The cubic is linear in the four poses, so it
// comes down to four weights that depend only on the times, and one weighted sum over all joints.
#pragma once

#include <cstdint>

#include "common/anim/data/pose.h"
#include "common/anim/data/rig.h"
#include "common/base/time.h"

namespace posewire::playout {

struct Knot {
  RoomTime time;
  const anim::Pose* pose = nullptr;           // Null for a knot that is missing or across a cut.
  std::uint64_t shifted = ~std::uint64_t{0};  // See shifted_blocks(); more bits only cost time.
  explicit operator bool() const { return pose != nullptr; }
};

// A bit for each block of Pose::kLanes joints, by its number modulo 64, in which some translation
// or scale is not at rest. Most have none, and interpolating then reads only their rotations.
std::uint64_t shifted_blocks(const anim::Rig& rig, const anim::Pose& pose);

// The knots around a time, which is at or after `from` and before `to`. Only `from` is required.
struct Knots {
  Knot before, from, to, after;
};

// How far to carry motion on, `beyond` its last knot: it eases to a halt within 0.1 s.
Duration coasting(Duration beyond);

// A cubic through the knots, or without `to` the motion from `before` to `from` coasting on.
// Properties go in straight lines, so that they stay in range, and `visible` cuts.
void interpolate(const anim::Rig& rig, const Knots& knots, RoomTime time, anim::Pose& out);

}  // namespace posewire::playout
