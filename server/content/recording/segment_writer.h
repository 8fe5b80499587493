#pragma once

#include <posewire/events.h>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "common/state/evaluate.h"
#include "server/content/recording/blocks.h"
#include "server/content/recording/segment.h"

namespace posewire::recording {

// One character's part in a segment, over ticks that follow one another.
class PerformanceWriter {
 public:
  struct Setup {
    std::uint64_t id = 0;
    std::string_view name;
    state::AssetId rig = 0;
    Ties ties = Ties::kLatest;
  };

  PerformanceWriter(const Setup& setup, std::size_t ticks_before);

  std::uint64_t id() const { return id_; }
  std::size_t track_count() const { return track_count_; }
  std::size_t size() const {
    return heading_.size() + tracks_.size() + frames_.size() + parameters_.size();
  }

  // Plays first appear in play order, and each one's versions come in time order.
  void add_track(const state::Track& track);
  void add_ramp(std::string_view parameter, const state::Ramp& ramp);
  // `cuts` is of kTeleported and kJumped.
  void add_frame(const Placement& root, std::uint8_t cuts,
                 std::span<const state::Override> overrides);

  void append_to(Bytes& out) const;

 private:
  struct OverriddenJoint {
    std::size_t index = 0;
    JointSeries series;
  };

  void list_joints(std::span<const state::Override> overrides);

  std::uint64_t id_;
  Bytes heading_;
  std::size_t track_count_ = 0;
  Bytes tracks_;
  Bytes frames_;
  Bytes parameters_;
  RootSeries root_;
  std::vector<OverriddenJoint> joints_;
};

class SegmentWriter {
 public:
  explicit SegmentWriter(Tick first) : first_(first), last_(first) {}

  Tick first() const { return first_; }
  Tick last() const { return last_; }
  void begin_next_tick();

  // Within a tick, ask in order of id. Null for a character that has yet to be added.
  PerformanceWriter* find(std::uint64_t id);
  // Its id is above all others.
  PerformanceWriter& add(const PerformanceWriter::Setup& setup);
  void add_event(std::uint64_t character, const Event& event);

  // Whether it should end here, to leave ample room below the limits for any one tick.
  bool is_full() const;
  // Fails if it is past a limit all the same.
  Result<Block> finish() const;

 private:
  Tick first_;
  Tick last_;
  std::vector<PerformanceWriter> performances_;
  std::size_t cursor_ = 0;
  Bytes events_;
};

}  // namespace posewire::recording
