// How much a clip or a blend moves a rig. These decide how finely controls are quantised, and where
// a sample lies when its set does not say. They are slow, and run when assets are prepared.
#pragma once

#include <array>
#include <glm/vec2.hpp>
#include <span>

#include "common/anim/bake/bound_clip.h"
#include "common/anim/blend_space/blend_space.h"
#include "common/anim/data/rig.h"

namespace posewire::anim {

// About the most metres that any joint moves in a second of the clip.
float top_joint_speed(const Rig& rig, const BoundClip& clip);

// See Blend::sensitivity. Without a rig, or for a null clip, it is a generous guess.
std::array<float, 2> measure_sensitivity(const Blend& blend, const BlendSpace& space,
                                         const Rig* rig, std::span<const BoundClip* const> clips);

// The velocity over the ground, as x and z in model space, of a character that plays the clip: its
// root's travel, or for a clip that stays in place, the reverse of its planted foot's.
Result<glm::dvec2> ground_velocity(const Rig& rig, const BoundClip& clip);

}  // namespace posewire::anim
