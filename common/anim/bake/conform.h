// Small differences between a clip and a rig that binding sees past.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string_view>

#include "common/anim/data/clip.h"

namespace posewire::anim {

// Which of a rig's joints some names stand for. A name that the rig lacks stands for the one joint
// that differs from it only in its namespace, unless another name has that joint.
class NameMatch {
 public:
  // The names, or the clip, and the rig must outlive it.
  NameMatch(const Rig& rig, std::span<const std::string_view> names);
  NameMatch(const Rig& rig, const Clip& clip);

  std::optional<std::size_t> joint(std::string_view name) const;
  std::optional<std::size_t> property(const PropertyCurve& keyed) const;

 private:
  const Rig* rig_;
  std::map<std::string_view, std::size_t> joints_;
};

// The clip with the rig's own names, and with each mirroring scale on the axis that the rest pose
// has it on, so that no blend passes through a scale of 0. It is the same clip if it needs neither.
std::shared_ptr<const Clip> conform(const Rig& rig, std::shared_ptr<const Clip> clip);

}  // namespace posewire::anim
