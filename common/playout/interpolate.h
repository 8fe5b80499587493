// How a viewer fills in the time between the poses it is sent. The server runs the same code to
// reproduce what a viewer drew.
#pragma once

#include <optional>

#include "common/anim/pose.h"
#include "common/anim/rig.h"
#include "common/base/time.h"

namespace posewire::playout {

struct Knot {
  RoomTime time;
  const anim::Pose* pose = nullptr;  // Null for a knot that is missing or across a cut.
  explicit operator bool() const { return pose != nullptr; }
};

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
