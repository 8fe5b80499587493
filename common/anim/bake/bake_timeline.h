#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "common/anim/bake/bake_channels.h"

namespace posewire::anim {

// A bound on baking time, counted in curve samples so that every machine agrees on it.
class WorkLimit {
 public:
  explicit WorkLimit(std::span<const Channel> channels);

  void spend(std::size_t samples) { spent_ += samples; }
  bool passed() const { return spent_ > most_; }
  std::size_t most() const { return most_; }

 private:
  std::size_t spent_ = 0;
  std::size_t most_;
};

// The times, rising from 0 to `duration`, between which every channel is smooth: each key, each
// side of each jump, and the corners and swings of eases. Incomplete if `work` runs out.
std::vector<float> break_times(std::span<const Channel> channels, float duration, WorkLimit& work);

}  // namespace posewire::anim
