#pragma once

#include "common/protocol/control_codec.h"
#include "server/replication/streams/track_publisher.h"

namespace posewire::replication {

struct ControlTerms {
  double tolerance = 0;     // Metres.
  bool draws_clips = true;  // Otherwise the viewer has joints, and needs few parameters.
};

// Replaces `out` with a character's controls at a tick, each in steps that keep the tolerance.
void sample_controls(const state::Timeline& timeline, const TrackPublisher& publisher, RoomTime now,
                     ControlTerms terms, wire::Controls& out);

}  // namespace posewire::replication
