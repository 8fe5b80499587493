// A character's attachment and constraints, as controls in its frames. Each frame says all of both,
// so no loss can leave a viewer with an offset and not know what it is an offset from.
#pragma once

#include <optional>

#include "common/anim/eval/constraints.h"
#include "common/protocol/control_codec.h"

namespace posewire::wire {

// What a character is attached to.
struct Mount {
  std::uint64_t parent = 0;  // Its number in the room.
  int joint = anim::kNoParent;

  bool operator==(const Mount&) const = default;
};

inline constexpr std::size_t kMountControls = 6;

// These append, and must come in this order. `reach` is how far the rig's joints are from its root.
void write_constraints(std::span<const anim::Constraint> constraints, double tolerance, float reach,
                       Controls& out);
// The offset is exact in every tier, since a sword that is beside the hand shows from afar.
void write_mount(const Mount& mount, const glm::dvec3& offset, Controls& out);

// It leaves out any that does not fit the rig. Replaces the contents of `out`.
void read_constraints(std::span<const Control> controls, const anim::Rig& rig,
                      std::vector<anim::Constraint>& out);
std::optional<Mount> read_mount(std::span<const Control> controls);
glm::dvec3 read_mount_offset(std::span<const Control> controls);  // Zero without a mount.

}  // namespace posewire::wire
