// A set of joints on the wire: one bit each, the lowest first.
#pragma once

#include <algorithm>
#include <string>

#include "common/anim/data/rig.h"
#include "common/base/bytes.h"

namespace posewire::wire {

inline std::string pack_joints(const anim::JointSet& joints) {
  std::string bytes;
  for (std::size_t joint = 0; joint < joints.size(); ++joint) {
    if (!joints[joint]) continue;
    bytes.resize(joint / 8 + 1);
    bytes.back() = static_cast<char>(bytes.back() | 1 << (joint % 8));
  }
  return bytes;
}

inline anim::JointSet unpack_joints(ByteView bytes) {
  anim::JointSet joints;
  for (std::size_t joint = 0; joint < std::min(joints.size(), 8 * bytes.size()); ++joint)
    joints.set(joint, (bytes[joint / 8] >> (joint % 8) & 1) != 0);
  return joints;
}

}  // namespace posewire::wire
