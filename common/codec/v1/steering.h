// The closed loop: from the root down, each moving joint is rounded so as to make up for the error
// above it, and the result is checked.
//
// It follows each joint's *drift*: how its decoded place and axes differ from the true ones. A
// joint is given the rotation that cancels its parent's turn, and aims its bone back at where its
// children should be. Errors then stop adding up, so each joint may be rounded with nearly the
// whole tolerance to itself. The grid is only a guess at what will do. The check of every probe
// keeps the promise, and a joint that fails it tries its neighbours on the grid, and then finer
// grids.
#pragma once

#include <span>

#include "common/anim/data/pose.h"
#include "common/codec/v1/geometry.h"
#include "common/codec/v1/plan.h"

namespace posewire::codec {

// Fills in the cells of the steered channels, given the root's drift and the held rotations.
// Joints outside `only` are exact; it may be null. False if some point would be further than
// `budget` metres from its place, which leaves those cells meaningless.
[[nodiscard]] bool steer(const Geometry& geometry, const anim::Pose& pose,
                         const anim::JointSet* only, float budget, Plan& plan,
                         std::span<Cell> rotations);

}  // namespace posewire::codec
