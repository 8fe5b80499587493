#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "common/base/math.h"

namespace posewire::anim {

// The animated transform T of every joint of a rig, and the value of every property.
//
// Stored as a structure of arrays: ten rows of one float per joint, then the properties. Each is
// padded to a multiple of kLanes, with the identity, so that vector loops need no remainder.
class Pose {
 public:
  enum Row : std::uint8_t { kTx, kTy, kTz, kQx, kQy, kQz, kQw, kSx, kSy, kSz, kRowCount };
  static constexpr std::size_t kLanes = 8;

  static constexpr std::size_t padded(std::size_t count) {
    return (count + kLanes - 1) / kLanes * kLanes;
  }

  Pose() = default;
  // Every joint at the identity and every property 0.
  Pose(std::size_t joint_count, std::size_t property_count);

  std::size_t joint_count() const { return joint_count_; }
  std::size_t stride() const { return padded(joint_count_); }

  Trs joint(std::size_t index) const {
    return {{at(kTx, index), at(kTy, index), at(kTz, index)},
            {at(kQw, index), at(kQx, index), at(kQy, index), at(kQz, index)},
            {at(kSx, index), at(kSy, index), at(kSz, index)}};
  }
  void set_joint(std::size_t index, const Trs& transform);

  std::span<float> properties() { return {row(kRowCount), property_count_}; }
  std::span<const float> properties() const { return {row(kRowCount), property_count_}; }

  float* row(Row which) { return values_.data() + which * stride(); }
  const float* row(Row which) const { return values_.data() + which * stride(); }

  // All rows and properties, with their padding.
  std::span<float> values() { return values_; }
  std::span<const float> values() const { return values_; }

  bool operator==(const Pose&) const = default;

 private:
  float at(Row which, std::size_t index) const { return row(which)[index]; }

  std::size_t joint_count_ = 0;
  std::size_t property_count_ = 0;
  std::vector<float> values_;
};

}  // namespace posewire::anim
