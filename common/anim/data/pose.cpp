#include "common/anim/data/pose.h"

#include <algorithm>

namespace posewire::anim {

Pose::Pose(std::size_t joint_count, std::size_t property_count)
    : joint_count_(joint_count),
      property_count_(property_count),
      values_(kRowCount * padded(joint_count) + padded(property_count)) {
  for (const Row ones : {kQw, kSx, kSy, kSz}) std::fill_n(row(ones), stride(), 1.0F);
}

void Pose::set_joint(std::size_t index, const Trs& transform) {
  row(kTx)[index] = transform.translation.x;
  row(kTy)[index] = transform.translation.y;
  row(kTz)[index] = transform.translation.z;
  row(kQx)[index] = transform.rotation.x;
  row(kQy)[index] = transform.rotation.y;
  row(kQz)[index] = transform.rotation.z;
  row(kQw)[index] = transform.rotation.w;
  row(kSx)[index] = transform.scale.x;
  row(kSy)[index] = transform.scale.y;
  row(kSz)[index] = transform.scale.z;
}

}  // namespace posewire::anim
