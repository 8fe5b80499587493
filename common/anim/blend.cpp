#include "common/anim/blend.h"

namespace posewire::anim {

void blend(const Rig& rig, std::span<const Layer> layers, Ties ties, Pose& out) {
  blend_reference(rig, layers, ties, out);
}

}  // namespace posewire::anim
