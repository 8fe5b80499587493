// Turns any function of time into keys that glTF can interpolate.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "common/base/math.h"

namespace posewire::formats::gltf {

enum class Interpolation : std::uint8_t { kLinear, kStep, kCubicSpline };

// What one glTF sampler holds. Each value uses only as many numbers as its target has.
struct Keys {
  Interpolation interpolation = Interpolation::kLinear;
  std::vector<float> times;       // Strictly increasing, and ending with the clip.
  std::vector<glm::vec4> values;  // For a cubic spline, three a key: in, value, out.
};

// What keys must follow between those of the source.
enum class Between : std::uint8_t {
  kEverything,
  kJumps,  // For a source that is only samples, each jump ending at one. It is far quicker.
};

struct Signal {
  std::function<glm::vec4(float)> at;
  std::vector<float> key_times;  // Where it may turn a corner or jump, in any order.
  bool is_rotation = false;      // Its values are unit quaternions, x y z w.
  float tolerance = 0;           // A distance, or for a rotation an angle in radians.
};

inline glm::vec4 to_xyzw(const glm::quat& rotation) {
  return {rotation.x, rotation.y, rotation.z, rotation.w};
}

// 0, `end` and the times between them, in order and once each.
std::vector<float> timeline(std::vector<float> times, float end);

// Keys from 0 to `end`. A jump is two keys at neighbouring floats, so it stays sharp; a signal
// that only ever jumps comes out as steps. Fails the export if the signal is not finite, or needs
// more keys than a file can hold.
Keys resample(const Signal& signal, float end, Between between = Between::kEverything);

}  // namespace posewire::formats::gltf
