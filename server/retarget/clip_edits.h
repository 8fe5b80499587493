// What an animator does to a clip before a game can use it, and the signs that it is needed.
#pragma once

#include "common/anim/data/clip.h"
#include "common/base/error.h"

namespace posewire::retarget {

// The time of the first key of anything that moves; 0 if nothing does.
double first_key_time(const anim::Clip& clip);

// The usual time from one key to the next.
double frame_time(const anim::Clip& clip);

// The time of one of the animator's frames. Unlike the above it sees through keys that were dropped
// or set far apart, and is exact enough to count thousands of frames by.
double authored_frame_time(const anim::Clip& clip);

// Keeps the part between two times within the clip, and starts it at 0.
void keep_range(anim::Clip& clip, double from, double to);

// Moves a capture from its place on the stage: it then starts where the rig stands, and on average
// faces as the rig does.
Status center(anim::Clip& clip, double frame, const anim::Rig& rig);

// Adds one frame, equal to the first. A body that has travelled goes on at its mean speed, and is
// not pulled back to where it began. `rig` may be null.
void close_loop(anim::Clip& clip, double frame, const anim::Rig* rig);

// How far the last pose is from the first, in radians of the joint that is furthest, if that looks
// like a cycle that lacks its last frame or the clip is marked as looped; otherwise nothing.
std::optional<float> gap_in_loop(const anim::Clip& clip);

}  // namespace posewire::retarget
