// The ladder of tolerances. Each is snapped down to a rung, so that viewers can share frames.
#pragma once

#include <cstdint>

namespace posewire::codec {

using Level = std::uint8_t;

// 1, 1.5, 2, 2.5, 3, 4, 5 and 7 times each power of ten, from 0.1 mm to 5 m.
inline constexpr Level kLevelCount = 39;

// The highest rung that is not above `tolerance` metres, or the lowest where there is none.
Level level_for(double tolerance);

// In metres. A level past the end counts as the last.
double tolerance_of(Level level);

}  // namespace posewire::codec
