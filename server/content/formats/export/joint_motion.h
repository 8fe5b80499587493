// A clip's joint curves as the translation, rotation and scale of plain nodes.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "common/anim/data/clip.h"
#include "common/anim/data/rig.h"
#include "server/content/formats/export/resample.h"

namespace posewire::formats::gltf {

struct NodeChannel {
  std::size_t node = 0;
  std::string_view path;
  std::size_t width = 3;  // Numbers in each value.
  Keys keys;
};

// A node's index is its joint's. There is at least one channel if `even_if_still`.
std::vector<NodeChannel> joint_channels(const anim::Rig& rig, const anim::Clip& clip,
                                        bool even_if_still, Between between);

}  // namespace posewire::formats::gltf
