#pragma once

#include <span>

#include "common/codec/v1/geometry.h"

namespace posewire::codec {

// Sets the joints that have one of these cells, all of which must be rotations, by rising channel.
// `only` may be null.
void apply_rotations(const Geometry& geometry, std::span<const Cell> cells,
                     const anim::JointSet* only, anim::Pose& pose);

}  // namespace posewire::codec
