// Generated motion that stands in for the corpus's. It has as many joints, and is tuned to cost
// about as many bytes, so that a change which spoils a published figure shows without the corpus.
#pragma once

#include <vector>

#include "common/anim/data/bundle.h"

namespace posewire::test {

// 19 takes of 31 joints, keyed 120 times a second with a little noise. Each has one unnamed clip.
std::vector<anim::Bundle> stand_in_takes();

// The rig "man", of 54 joints, and looped clips that are keyed 30 times a second.
anim::Bundle stand_in_humanoid();

}  // namespace posewire::test
