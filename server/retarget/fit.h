// Whether a clip from one file can be played by joint name on a rig from another. These are quick.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/anim/data/bundle.h"
#include "server/retarget/bones.h"

namespace posewire::retarget {

// How much of a clip a rig can play.
struct Match {
  std::size_t bound = 0;             // Joints and properties that the rig has.
  std::vector<std::string> missing;  // The others, quoted for a message.

  // A clip that keys nothing, such as one with only markers, fits any rig.
  bool fits() const { return bound > 0 || missing.empty(); }
  // "'Tail', 'Ear' and 3 more"
  std::string missing_in_brief() const;
};

Match match(const anim::Clip& clip, const anim::Rig& rig);

// The index of the bundle's rig that a clip of it was made for, if it has any.
std::optional<std::size_t> home_of(const anim::Clip& clip, const anim::Bundle& bundle);

// For each joint of the target, the source's with that name. Made-up names match nothing.
std::vector<JointIndex> namesakes_in(const anim::Rig& source, const anim::Rig& target);

// The clip without the curves that would bind to the rig only by a made-up name, such as "#0",
// which means nothing outside its own file. It is the same clip if there are none.
std::shared_ptr<const anim::Clip> without_made_up_names(std::shared_ptr<const anim::Clip> clip,
                                                        const anim::Rig& rig);

// Why the clip would look wrong on the rig, or nothing. `source` is its own rig, or null.
std::string misfit(const anim::Clip& clip, const anim::Rig* source, const anim::Rig& rig);

// Whether retargeting could only make it less exact.
bool plays_as_it_is(const anim::Clip& clip, const anim::Rig& source, const anim::Rig& rig);

}  // namespace posewire::retarget
