#pragma once

#include <cstddef>
#include <vector>

#include "common/anim/data/curve.h"
#include "server/content/formats/gltf/accessors.h"
#include "server/content/formats/json_reader.h"

namespace posewire::formats::gltf {

// An animation sampler's keys, from which curves are cut.
class Sampler {
 public:
  // Each key has `elements` outputs of `width` numbers. With 0 elements, the data says how many.
  Sampler(const Json& sampler, Accessors& accessors, std::size_t width, std::size_t elements = 1);

  std::size_t keys() const { return times_.size(); }
  std::size_t numbers_per_key() const { return numbers_per_key_; }
  std::size_t bytes_per_curve_key() const;

  anim::ScalarCurve curve(std::size_t number, float factor = 1) const;
  anim::QuatCurve rotations() const;

 private:
  template <typename Value, typename Read>
  anim::Curve<Value> cut(Read read) const;

  Place place_;
  anim::Ease ease_;
  std::vector<float> times_;
  std::vector<float> output_;
  std::size_t numbers_per_key_ = 0;
};

// At least one, and never decreasing.
std::vector<float> read_times(const Json& sampler, Accessors& accessors);

}  // namespace posewire::formats::gltf
