#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "common/base/math.h"
#include "common/base/time.h"

namespace posewire::room {

// What a character's tracks cannot tell about one tick. The rest is evaluated again when needed.
struct Moment {
  // A joint that an outside pose or physics took away from the clips.
  struct Departure {
    std::uint32_t joint = 0;
    Trs transform;
  };
  // A sphere around its hit shapes, in model space.
  struct Bounds {
    glm::vec3 centre{0};
    float radius = -1;  // Negative until a ray has needed it.
  };

  Placement root;
  std::uint8_t teleports = 0;  // These count cuts, of the root and of the pose, and may wrap.
  std::uint8_t jumps = 0;
  std::vector<Departure> departures;
  mutable Bounds bounds;
};

// A character's most recent ticks.
class History {
 public:
  History(Tick first, std::size_t length) : moments_(length), first_(first), end_(first) {}

  bool empty() const { return end_ == first_; }
  Tick oldest() const { return std::max(first_, end_ - static_cast<Tick>(moments_.size())); }
  Tick newest() const { return end_ - 1; }

  // A tick outside the history gives the nearest one in it. It must not be empty.
  const Moment& at(Tick tick) const {
    return moments_[index_of(std::clamp(tick, oldest(), newest()))];
  }

  // The next tick's place, still holding whatever it did before.
  Moment& extend() { return moments_[index_of(end_++)]; }

 private:
  std::size_t index_of(Tick tick) const {
    return static_cast<std::size_t>(tick - first_) % moments_.size();
  }

  std::vector<Moment> moments_;
  Tick first_;
  Tick end_;
};

}  // namespace posewire::room
