// Two ways of resending stream data without being told that it was lost.
//
// Learning of a loss takes a round trip, and events wait behind the missing record all that time.
// Records are small, so on a lossy path it is cheaper to send them several times. In an outage the
// opposite holds: resending everything would only fill a queue, so single packets probe the path.
#pragma once

#include <optional>

#include "common/base/time.h"
#include "common/net/channel/send_stream.h"
#include "common/net/ring.h"

namespace posewire::net {

// On a lossy path, repeats small records in the next few packets, so that a loss costs the receiver
// a tick instead of a round trip.
class Repeater {
 public:
  // `fresh` is the part of a packet's records that went out for the first time.
  void on_sent(Range fresh, const SendStream& stream, float loss, Instant now);
  void update(Instant now, SendStream& stream);

 private:
  struct Entry {
    Range range;
    int repeats_left = 0;
  };

  Ring<Entry> entries_;
  Instant last_sent_;
};

// While acknowledgements are overdue, holds resends down to a trickle of single packets.
class Prober {
 public:
  void update(Instant now, bool overdue);
  void on_sent(Instant now);

  bool probe_due() const { return due_; }
  bool holding_back() const { return next_at_.has_value() && !due_; }

 private:
  std::optional<Instant> next_at_;
  Duration interval_{};
  bool due_ = false;
};

}  // namespace posewire::net
