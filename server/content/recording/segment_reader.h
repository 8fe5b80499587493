#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "server/content/recording/recorded_assets.h"
#include "server/content/recording/replay.h"

namespace posewire::recording {

// One character's part in a segment.
struct Performance {
  struct Frame {
    Placement root;
    std::uint32_t first_override = 0;
    std::uint16_t override_count = 0;
    std::uint8_t flags = 0;
  };

  std::uint64_t id = 0;
  std::string name;
  std::shared_ptr<const RecordedRig> rig;
  Ties ties = Ties::kLatest;
  state::Timeline timeline;
  Tick first_tick = 0;
  std::vector<Frame> frames;  // One a tick.
  std::vector<state::Override> overrides;

  bool is_present_at(Tick tick) const {
    return tick >= first_tick && tick - first_tick < std::ssize(frames);
  }
  // By joint.
  std::span<const state::Override> overrides_of(const Frame& frame) const {
    return std::span(overrides).subspan(frame.first_override, frame.override_count);
  }
};

// From one tick to another, both included.
struct TickRange {
  Tick first = 0;
  Tick last = 0;
};

// These trust nothing in `content`, which is that of the segment of `ticks`.
Result<std::vector<Performance>> read_performances(ByteView content, std::uint32_t version,
                                                   TickRange ticks, RecordedAssets& assets);
// Adds the events that are `wanted` to `out`, until that holds `most`.
Status read_events(ByteView content, std::uint32_t version, TickRange ticks, TickRange wanted,
                   std::size_t most, std::vector<RecordedEvent>& out);

}  // namespace posewire::recording
