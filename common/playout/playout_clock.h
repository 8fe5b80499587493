#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "common/base/time.h"

namespace posewire::playout {

// An adaptive jitter buffer's clock: it plays a remote stream as soon after its time stamps as the
// link allows without starving.
//
// It measures one thing: how old the newest stamp gets before a newer one arrives. A display that
// runs further behind than that always has data, so this one number covers the offset and drift of
// the two clocks, jitter and loss. The clock aims at a high percentile of it. Its time never goes
// backwards: it changes its delay by running fast or slow.
//
// Silence may mean that the sender has stopped, and will carry on from where it was. So the clock
// never runs far past the newest stamp, from where it could only wait. A sender that cannot keep up
// makes each stamp later than the last, and the clock then runs at that sender's rate.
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
  // Whether it stands still for want of stamps.
  bool is_held() const { return is_held_; }

 private:
  struct Sample {
    Instant arrived;
    Duration lateness;  // The local clock minus the stamp, on arrival.
    Duration peak;      // The age that the stamp before it had reached by then.
  };
  // About four seconds at 30 ticks a second: enough samples to have a 98th percentile, and few
  // enough that the delay falls soon after the link improves.
  static constexpr std::size_t kWindow = 128;

  void add_sample(Instant now, float loss);
  double measure_drift() const;
  double slew() const;

  Duration interval_;
  std::optional<RoomTime> newest_;
  RoomTime sampled_;  // The stamp of the last sample.
  std::array<Sample, kWindow> samples_{};
  std::size_t sample_count_ = 0;
  Duration target_offset_{};  // What the local clock minus time() should be.
  Duration least_lateness_{};
  double drift_ = 0;  // The share of real time that the sender loses.
  Instant sampled_at_;
  bool is_held_ = false;     // As far past the newest stamp as it may go.
  bool is_waiting_ = false;  // For stamps that have come back behind it.

  std::optional<Instant> advanced_at_;
  RoomTime time_;
  Duration behind_{};  // Its distance from where it should be; negative when ahead.
};

}  // namespace posewire::playout
