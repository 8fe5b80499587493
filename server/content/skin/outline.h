#pragma once

#include <array>
#include <optional>

#include "common/anim/data/rig.h"

namespace posewire::skin {

// How far a cloud of points reaches along each of some fixed directions, and back. That stands for
// its convex hull in constant space, and is what a ray from afar sees of it.
class Outline {
 public:
  static constexpr std::size_t kDirections = 48;  // About 20 degrees apart.

  Outline();
  void add(const glm::vec3& point);
  void add(const Outline& other);

  // The box or capsule whose own reaches differ least from these, by least squares. So it sticks
  // out by as much as it falls short, and a lone spike barely moves it. A single point has none.
  std::optional<anim::Flesh> fit() const;

 private:
  std::array<float, kDirections> least_{};
  std::array<float, kDirections> most_{};
};

}  // namespace posewire::skin
