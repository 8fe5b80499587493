#pragma once

#include <posewire/client.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/anim/bake/root_motion.h"
#include "tools/simulate/display_meter.h"

namespace posewire::sim {

// Writes what happens in a run as one JSON object a line. It takes times on the room's clock, and
// writes them as seconds after the start.
class Report {
 public:
  using Output = std::function<void(std::string_view line)>;

  struct PoseLine {
    std::string_view character;
    std::vector<std::string_view> joint_names;
    std::span<const WorldTransform> joints;
    std::vector<PropertyInfo> property_names;
    std::span<const float> properties;
    std::span<const TrackState> tracks;
    double lag = 0;  // How much earlier than the display time the character is shown.
    std::optional<anim::RootStep> travel;  // Since it spawned.
  };

  struct Summary {
    std::uint64_t bytes = 0;
    std::uint64_t asset_bytes = 0;
    Histogram delay;
    DisplayMeter display;
  };

  Report(RoomTime start, Output output) : start_(to_seconds(start)), output_(std::move(output)) {}

  void pose(std::string_view who, RoomTime time, const PoseLine& pose) const;
  void event(std::string_view who, const Event& event) const;
  // A refusal, or for a ray or a sweep its hits or its miss; nothing for any other command that was
  // applied.
  void outcome(std::size_t step, const Outcome& outcome, bool is_ray) const;
  void closed(std::string_view who, RoomTime time, const Error& reason) const;
  void summary(std::string_view who, const Summary& summary) const;

 private:
  double after_start(double room_seconds) const;

  double start_;
  Output output_;
};

}  // namespace posewire::sim
