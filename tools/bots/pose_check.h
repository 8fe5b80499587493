#pragma once

#include <posewire/client.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tools/bots/truth.h"
#include "tools/simulate/display_meter.h"

namespace posewire::bots {

// Measures what bots draw against the truth. A drawing that is ahead of the truth waits for it.
class PoseCheck {
 public:
  void sample(const Character& drawn, std::span<const WorldTransform> joints, const Truth& truth);
  // Call after each tick that the truth finishes.
  void catch_up(const Truth& truth);
  bool is_waiting() const { return !waiting_.empty(); }
  // For when the truth will get no further.
  void abandon_waiting();

  const sim::DisplayMeter& meter() const { return meter_; }
  // Samples that the truth never reached, or no longer held.
  std::uint64_t unchecked() const { return unchecked_; }

 private:
  struct Drawing {
    std::string character;
    glm::dvec3 origin{0};
    std::vector<glm::vec3> joints;  // From the origin, in a fifth of a world pose's memory.
  };

  void compare(std::string_view character, RoomTime time, std::span<const WorldTransform> joints,
               const Truth& truth);

  sim::DisplayMeter meter_;
  std::multimap<RoomTime, Drawing> waiting_;
  std::size_t waiting_joints_ = 0;
  std::vector<WorldTransform> unpacked_;
  std::uint64_t unchecked_ = 0;
};

}  // namespace posewire::bots
