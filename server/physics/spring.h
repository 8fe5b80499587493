#pragma once

namespace posewire::physics {

inline constexpr double kHertzPerStrength = 60;

// A damped spring over one sub-step. For each unit of effective mass its impulse is
//   -(stiffness * error + after * velocity after the sub-step + before * velocity before it).
struct Spring {
  double stiffness = 0;
  double after = 0;
  double before = 0;
};

// A spring that is slow enough for the sub-step gets the exact frequency and decay of the
// continuous one; a faster one settles without ringing. The static stiffness is always exact.
// `crowding` bounds how many times lighter than the effective mass any mode of its bodies can be.
Spring make_spring(double strength, double damping, double substep, double crowding);

}  // namespace posewire::physics
