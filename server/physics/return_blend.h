#pragma once

#include "server/physics/geometry.h"

namespace posewire::physics {

// Eases a joint from where physics left it back onto its animation. The difference between the two
// starts with the speed that it had, and ends at rest, so neither end shows a pop or a kink.
class ReturnBlend {
 public:
  // A joint's transform at the last two ticks.
  struct Path {
    Trs before;
    Trs now;
  };

  ReturnBlend(const Path& shown, const Path& animated, double tick, double fade);

  void advance(double time) { elapsed_ += time; }
  bool finished() const;
  Trs apply(Trs animated) const;

 private:
  Vector offset_;
  Vector velocity_;
  Vector turn_;
  Vector spin_;
  double fade_;
  double elapsed_ = 0;
};

}  // namespace posewire::physics
