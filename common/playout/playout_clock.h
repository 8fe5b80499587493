#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "common/base/time.h"

namespace posewire::playout {

// Plays a remote stream as soon after its time stamps as the link allows without running dry.
//
// It watches one thing: how old the newest stamp gets before a newer one arrives. That covers the
// clocks' offset and drift, jitter and loss together. Its time never goes backwards, and it changes
// its delay by running a little fast or slow.
class PlayoutClock {
 public:
  // `interval` is the usual time between stamps.
  explicit PlayoutClock(Duration interval) : interval_(interval) {}

  // Notes a stamp that arrived since the last advance().
  void observe(RoomTime stamp);
  // `loss` is the share of packets that go missing, for streams with several to a stamp.
  void advance(Instant now, float loss = 0);

  bool started() const { return advanced_at_.has_value(); }
  RoomTime time() const { return time_; }
  RoomTime newest() const { return newest_.value_or(RoomTime()); }
  // How far it runs behind what has lately been the quickest delivery.
  Duration buffering() const;

 private:
  struct Sample {
    Duration lateness;  // Local clock minus stamp, on arrival.
    Duration peak;      // The same for the stamp before it, when that was last the newest.
  };
  static constexpr std::size_t kWindow = 128;

  void add_sample(Instant now, float loss);
  double slew() const;

  Duration interval_;
  std::optional<RoomTime> newest_;
  RoomTime sampled_;
  std::array<Sample, kWindow> samples_{};
  std::size_t sample_count_ = 0;
  Duration target_offset_{};
  Duration least_lateness_{};

  std::optional<Instant> advanced_at_;
  RoomTime time_;
  Duration behind_{};  // Its distance from where it should be; negative when ahead.
};

}  // namespace posewire::playout
